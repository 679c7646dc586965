import json

from tests.server.omp.wire import TURNS, body, refused, save


def test_a_growing_chat_is_kept_once_and_counts_as_recent(omp):
    first = save(omp, source_url="https://chat.test/c/1")
    other = save(omp, "gemini")
    grown = save(omp, messages=TURNS * 2, source_url="https://chat.test/c/1")
    assert (grown["id"], grown["created_at"], grown["message_count"]) == (first["id"], first["created_at"], 4)
    recent = body(omp.get("/v1/conversations", params={"since": other["created_at"]}))
    assert recent == {"conversations": [grown, other], "total": 2}
    assert body(omp.get("/v1/conversations?since=2099-01-01T00:00:00Z"))["total"] == 0
    assert "since" in refused(omp.get("/v1/conversations?since=noon"))


def test_empty_turns_are_dropped_and_long_ones_kept(omp):
    long = {"role": "assistant", "content": "word " * 5000}
    saved = save(omp, messages=[{"role": "user", "content": ""}, long])
    assert (saved["messages"], saved["topic"]) == ([long], long["content"][:200])
    assert "no text" in refused(omp.post("/v1/conversations", json={"model": "m", "messages": []}))


def test_text_that_javascript_cut_inside_an_emoji_is_taken(omp):
    turns = [{"role": "user", "content": "Ship it 🚀\ud83d"}, {"role": "user", "content": "Write \\ud83d"}]
    saved = body(omp.post("/v1/conversations", content=json.dumps({"model": "m", "messages": turns})), 201)
    assert [turn["content"] for turn in saved["messages"]] == ["Ship it 🚀", "Write \\ud83d"]


def test_secrets_are_masked_before_a_conversation_is_stored(omp):
    secret = "ghp_" + "a1B2" * 9
    saved = save(omp, messages=[{"role": "user", "content": f"Push with {secret}"}], topic=secret)
    assert "Push with" in str(saved)
    assert secret not in str(saved)


def test_a_deleted_conversation_leaves_no_bytes(shared, omp):
    path = f"/v1/conversations/{save(omp, topic='marmalade sandwiches')['id']}"
    assert body(omp.delete(path)) == {"deleted": True}
    refused(omp.get(path), 404, "not_found")
    assert b"marmalade" not in b"".join(file.read_bytes() for file in shared.home.glob("memories.db*"))


def test_a_handoff_takes_a_conversation_inline_and_needs_one(omp):
    brief = body(omp.post("/v1/handoff", json={"target_model": "claude", "model": "gemini", "messages": TURNS}))
    assert "retry payments" in brief.pop("brief")
    assert brief == {
        "topic": TURNS[0]["content"],
        "source_model": "gemini",
        "target_model": "claude",
        "message_count": 2,
    }
    assert "conversation_id" in refused(omp.post("/v1/handoff", json={"target_model": "claude"}))
    refused(omp.post("/v1/handoff", json={"target_model": "claude", "conversation_id": "conv_x"}), 404, "not_found")
