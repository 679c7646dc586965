"""What the protocol's clients send, and what they expect back."""

NOW = "2031-02-03T09:30:00.000Z"
TURNS = [{"role": "user", "content": "How do we retry payments?"}, {"role": "assistant", "content": "Twice."}]


def memory(content="Prefers tabs", **fields):
    return {"content": content, "type": "semantic", "source": {"tool": "claude", "timestamp": NOW}} | fields


def body(reply, status=200):
    assert reply.status_code == status, reply.text
    return reply.json()


def remember(omp, content="Prefers tabs", **fields):
    return body(omp.post("/v1/memories", json=memory(content, **fields)), 201)


def save(omp, model="chatgpt", messages=TURNS, **fields):
    return body(omp.post("/v1/conversations", json={"model": model, "messages": messages} | fields), 201)


def contents(reply):
    return [each["content"] for each in body(reply)["memories"]]


def refused(reply, status=422, code="validation_error"):
    """Gives the message."""
    refusal = body(reply, status)
    assert refusal["error"] == code
    assert set(refusal) <= {"error", "message", "details"}
    return refusal["message"]
