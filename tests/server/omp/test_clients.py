"""The calls of the protocol's own clients, replayed, down to the fields that each reads."""

from tests.server.omp.wire import NOW, TURNS, body, contents, refused, remember, save


def hand_off(omp, conversation, target):
    return body(omp.post("/v1/handoff", json={"conversation_id": conversation["id"], "target_model": target}))["brief"]


def test_the_cli(omp):
    made = remember(omp, source={"tool": "omp-cli", "timestamp": NOW}, tags=["cli"])
    for limit in (20, 30):
        assert body(omp.get(f"/v1/memories?limit={limit}"))["memories"] == [made]
    assert body(omp.post("/v1/memories/search", json={"q": "tabs", "limit": 5}))["memories"] == [made]
    older, newer = save(omp, "aider"), save(omp, "codex", topic="Retries")
    assert (newer["id"][:5], newer["model"], newer["topic"], newer["message_count"]) == ("conv_", "codex", "Retries", 2)
    for limit in (3, 10):
        assert body(omp.get(f"/v1/conversations?limit={limit}"))["conversations"] == [newer, older]
    assert body(omp.get("/v1/conversations?limit=1"))["conversations"] == [newer]
    assert body(omp.get("/v1/conversations?limit=1&model=aider"))["conversations"] == [older]
    # Without --to, it sends the name of its other option.
    assert "retry payments" in hand_off(omp, older, "--from")


def test_the_browser_extension(omp):
    omp.headers["Origin"] = "chrome-extension://abcdefghijklmnop"
    remember(omp)
    listed = omp.get("/v1/memories?limit=20")
    assert (contents(listed), listed.json()["total"]) == (["Prefers tabs"], 1)
    assert listed.headers["Access-Control-Allow-Origin"] == omp.headers["Origin"]
    elsewhere = save(omp, "chatgpt", topic=TURNS[0]["content"], source_url="https://chat.test/c/1")
    save(omp, "claude", source_url="https://claude.test/chat/1")
    query = {"limit": 5, "exclude_model": "claude", "since": "2020-01-01T00:00:00.000Z"}
    assert body(omp.get("/v1/conversations", params=query))["conversations"] == [elsewhere]
    assert "retry payments" in hand_off(omp, elsewhere, "claude")


def test_the_mobile_pages_calls(omp):
    remember(omp)
    saved = save(omp)
    assert contents(omp.get("/v1/memories?limit=20")) == ["Prefers tabs"]
    assert body(omp.get("/v1/conversations?limit=5"))["conversations"] == [saved]
    assert "retry payments" in hand_off(omp, saved, "assistant")


def test_the_mcp_adapter(omp):
    made = remember(omp, tags=["TypeScript"], namespace="project:shop")
    wanted = {"type": "semantic", "namespace": "project:shop", "limit": 10}
    assert body(omp.post("/v1/memories/search", json={"q": "tabs", "mode": "keyword"} | wanted))["memories"] == [made]
    assert body(omp.get("/v1/memories", params={"tags": "TypeScript"} | wanted))["total"] == 1
    assert omp.delete(f"/v1/memories/{made['id']}").is_success
    for path in ("/v1/extract", "/v1/compress"):
        assert refused(omp.post(path, json={"transcript": "I like tabs", "source_tool": "claude"}), 422, "no_api_key")
