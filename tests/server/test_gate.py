import re

import pytest

OPEN = {"/api/system/health", "/api/auth/status", "/api/auth/login", "/api/auth/redeem", "/v1/health"}


def answers(http, operations, **headers):
    return {
        (method, path): http.request(method, re.sub(r"\{.*?\}", "x", path), headers=headers).status_code
        for method, path, _ in operations
    }


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"X-Memory-Talk-User": "admin"}])
def test_without_a_good_token_only_health_and_sign_in_answer(shared, operations, headers):
    with shared.http() as stranger:
        found = answers(stranger, operations, **headers)
    assert {path for (_, path), status in found.items() if status != 401} == OPEN


@pytest.mark.parametrize("headers", [{"Origin": "https://other.test"}, {"Origin": "null"}, {"Host": "other.test"}])
def test_another_site_is_refused_on_every_route_even_with_a_token(http, operations, headers):
    assert set(answers(http, operations, **headers).values()) == {403}


def test_a_tools_key_opens_nothing_under_api(shared, operations):
    with shared.http(shared.client().auth.create_key(tool="editor").token) as tool:
        found = answers(tool, [each for each in operations if each[1].startswith("/api")])
        assert not tool.get("/api/auth/status").json()["data"]["authenticated"]
    assert {path for (_, path), status in found.items() if status != 403} == OPEN - {"/v1/health"}


def test_the_servers_own_page_and_allowed_hosts_get_in(http):
    for host in (http.base_url.netloc.decode(), "localhost:1", "TALK.test", "proxy.test:8443"):
        assert http.get("/api/works", headers={"Host": host, "Origin": f"https://{host}"}).status_code == 200
    assert http.get("/api/works", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    for host in ("", "[", "talk.test.other.test", "other.test@localhost"):
        assert "MEMORY_TALK_ALLOWED_HOSTS" in http.get("/api/works", headers={"Host": host}).json()["hint"]


def test_a_token_cannot_name_another_user(shared, http):
    shared.client().users.add("alice")
    assert http.get("/api/users/me", headers={"X-Memory-Talk-User": "alice"}).json()["data"]["name"] == "admin"


def test_the_docs_need_no_other_host_and_every_reply_is_typed(shared, operations):
    with shared.http() as stranger:
        assets = re.findall(r'(?:src|href)="(.*?)"', stranger.get("/docs").text)
        assert {asset[0] for asset in assets} == {"/"}
        assert {stranger.get(asset).status_code for asset in assets} == {200}
    for _, path, about in operations:
        replies = about["responses"]
        assert "Refusal" in str(replies["4XX"]), path
        success = next(reply for status, reply in replies.items() if status.startswith("2"))
        if typed := success.get("content", {}).get("application/json"):
            assert ("schemas/" if path.startswith("/v1") else "Reply") in typed["schema"].get("$ref", ""), path
