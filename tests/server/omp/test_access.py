import re

import pytest

from memorytalk.base import limits
from memorytalk.server.http.rates import RateLimit, TooOften
from tests.server.omp.wire import TURNS, body, contents, memory, refused, remember, save

EXTENSION = "chrome-extension://abcdefghijklmnop"
PREFLIGHT = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}


def test_health_is_open_and_counts_only_what_the_caller_may_see(shared, omp):
    remember(omp)
    with shared.http() as stranger:
        health = body(stranger.get("/v1/health"))
    assert health == {"status": "ok", "version": "0.1", "compliance": "OMP-Full", "memories_count": 0}
    assert body(omp.get("/v1/health"))["memories_count"] == 1


def test_one_user_reaches_nothing_of_anothers(omp, new_tool):
    made, saved, other = remember(omp), save(omp, source_url="https://chat.test/1"), new_tool()
    for path in ("/v1/memories", "/v1/export", "/v1/memories/search?q=tabs"):
        assert contents(other.get(path)) == []
    assert body(other.get("/v1/conversations"))["total"] == 0
    for method in ("GET", "PUT", "DELETE"):
        refused(other.request(method, f"/v1/memories/{made['id']}", json={}), 404, "memory_not_found")
    for method in ("GET", "DELETE"):
        refused(other.request(method, f"/v1/conversations/{saved['id']}"), 404, "not_found")
    refused(other.post("/v1/handoff", json={"conversation_id": saved["id"], "target_model": "m"}), 404, "not_found")
    assert save(other, source_url="https://chat.test/1")["id"] != saved["id"]


def test_the_key_in_the_environment_is_a_tools_key_of_admin(shared):
    with shared.http("from-the-environment") as tool, shared.http(shared.client().auth.create_key().token) as admin:
        made = remember(tool)
        assert body(admin.get(f"/v1/memories/{made['id']}")) == made
        assert tool.get("/api/works").status_code == 403


@pytest.mark.parametrize("header", [None, b"Bearer", b"Bearer from-the", b"Bearer \xe9", b"Basic from-the-environment"])
def test_a_missing_or_wrong_key_is_told_how_to_get_one(shared, header):
    with shared.http() as stranger:
        reply = stranger.get("/v1/memories", headers={"Authorization": header} if header else {})
    assert "key create --tool" in refused(reply, 401, "unauthorized")


@pytest.mark.parametrize("origin", [EXTENSION, "moz-extension://1b2c-3d", "safari-web-extension://1B2C-3D"])
def test_an_extension_gets_a_preflight_without_a_key_and_can_read_a_refusal(shared, origin):
    with shared.http() as stranger:
        preflight = stranger.options("/v1/handoff", headers={"Origin": origin} | PREFLIGHT)
        refusal = stranger.get("/v1/memories", headers={"Origin": origin})
    assert (preflight.status_code, refusal.status_code) == (200, 401)
    assert {reply.headers["Access-Control-Allow-Origin"] for reply in (preflight, refusal)} == {origin}


@pytest.mark.parametrize(
    ("origin", "path"),
    [("https://other.test", "/v1/memories"), ("null", "/v1/health"), (EXTENSION, "/mcp"), (EXTENSION, "/api/works")],
)
def test_web_pages_and_routes_outside_the_protocol_get_no_cors(omp, origin, path):
    for reply in (omp.get(path, headers={"Origin": origin}), omp.options(path, headers={"Origin": origin} | PREFLIGHT)):
        assert reply.status_code == 403
        assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.slow
def test_each_key_has_a_rate_limit_of_its_own(make_instance):
    server = make_instance(MEMORY_TALK_RATE_LIMIT="2").start()
    tokens = [server.client().auth.create_key(tool=name).token for name in ("eager", "calm")]
    with server.http(tokens[0]) as eager, server.http(tokens[1]) as calm:
        replies = [eager.get("/v1/memories") for _ in range(3)]
        assert [reply.status_code for reply in (*replies, calm.get("/v1/memories"))] == [200, 200, 429, 200]
    assert "2 requests a minute" in refused(replies[2], 429, "rate_limited")
    assert 1 <= int(replies[2].headers["Retry-After"]) <= 60


def test_a_key_gets_in_again_when_it_was_told_it_would():
    limit = RateLimit(2, clock=iter([0, 10, 45, 60, 61]).__next__)
    limit.count("key")
    limit.count("key")
    with pytest.raises(TooOften, match="2 requests") as refusal:
        limit.count("key")
    assert refusal.value.headers == {"Retry-After": "15"}
    limit.count("key")
    with pytest.raises(TooOften):
        limit.count("key")


def test_the_rate_limit_forgets_only_the_keys_that_have_been_quiet_for_a_minute():
    limit = RateLimit(1, clock=iter([0, 30, 61, 62]).__next__)
    for key in ("quiet", "busy", "new"):
        limit.count(key)
    assert list(limit._admitted) == ["busy", "new"]
    with pytest.raises(TooOften):
        limit.count("busy")


def test_bad_routes_and_bodies_are_refused_in_the_protocols_shape(omp):
    refused(omp.get("/v1/nothing"), 404, "not_found")
    refused(omp.patch("/v1/memories"), 405, "bad_method")
    refused(omp.post("/v1/memories", content=iter([b" " * (limits.REQUEST_BYTES + 1)])), 413, "too_large")
    for path in ("/v1/memories", "/v1/import"):
        for content in (b"", b"{", b"[]", b"\xff\xfe", b'{"memories": NaN}', b"[" * 100_000):
            assert refused(omp.post(path, content=content))


@pytest.mark.slow
def test_odd_values_are_never_a_fault_and_never_logged(shared, omp):
    chat = {"model": "m", "messages": TURNS, "topic": "t", "source_url": "u"}
    bodies = {
        "/v1/memories": memory(tags=[], namespace="n", expires_at=None, metadata={}),
        "/v1/memories/search": {"q": "q", "tags": [], "limit": 1, "namespace": "n", "tool": "t"},
        "/v1/conversations": chat,
        "/v1/handoff": chat | {"target_model": "m", "conversation_id": None},
        "/v1/extract": {"transcript": "t", "provider": None, "source_tool": "t"},
    }
    for path, good in bodies.items():
        for name in good:
            for odd in (None, " ", 'quince\0\x1b"', "quince" * 5000, 10**30, [""], {"quince": None}):
                assert omp.post(path, json=good | {name: odd}).status_code < 500, (path, name, odd)
    for path in ("memories?offset=", "memories?tags=", "memories/", "conversations?since=", "conversations?limit="):
        for odd in ("%00", "%ED%A0%80", "-1", "9" * 30, "a," * 2000):
            assert omp.get(f"/v1/{path}{odd}").status_code < 500, (path, odd)
    assert not re.search("quince|Prefers tabs", shared.cli("server", "logs"))
