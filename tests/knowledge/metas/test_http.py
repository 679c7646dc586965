from urllib.parse import quote

import httpx
import pytest

from tests.support import git

ODD_TEXT = ["", " ", "\0", "a\0b", "abcd\0", "../..", "/", "a//b", "#", "１２３４", "f" * 40, "f" * 41, "长" * 300]
ODD_VALUES = [*ODD_TEXT, 0, 1e308, 10**30, True, [], {}, [[]], [None], {"a": {}}, "[" * 900 + "]" * 900]


@pytest.fixture(scope="module")
def http(shared_server):
    transport = httpx.HTTPTransport(uds=str(shared_server.settings.home.socket("server")))
    with httpx.Client(transport=transport, base_url="http://localhost/api/metas", timeout=60) as client:
        client.post("/card/odd/fact", json={"body": "Fact."}).raise_for_status()
        client.post("/issue/odd/why", json={"files": {"positions/Yes.md": ""}}).raise_for_status()
        yield client


@pytest.fixture
def send(http, shared_server):
    """A request that is served, or refused with a cause and without a commit."""
    stack = shared_server.home / "metas/.git/refs/heads/stack"

    def request(method, route, **options):
        before = stack.read_text()
        reply = http.request(method, route, **options)
        assert reply.status_code < 500, (method, route, options, reply.text)
        if reply.is_error:
            assert reply.json()["message"]
            assert stack.read_text() == before
        return reply

    return request


def test_if_match_and_base_rev_guard_an_edit(send):
    assert send("POST", "/card/tags/fact").status_code == 201
    tag = send("GET", "/card/tags/fact").headers["ETag"]
    assert send("PUT", "/card/tags/fact", json={"body": "One"}, headers={"If-Match": tag}).status_code == 200
    for stale in (
        send("PUT", "/card/tags/fact", json={"body": "Two"}, headers={"If-Match": tag}),
        send("PUT", "/card/tags/fact", json={"body": "Two", "base_rev": tag.strip('"')}),
        send("PUT", "/card/tags/fact", json={"body": "Two", "base_rev": ""}),
        send("DELETE", "/card/tags/fact", headers={"If-Match": tag}),
    ):
        assert (stale.status_code, stale.json()["error"]) == (409, "conflict")


def test_dry_runs_change_nothing(send):
    assert send("POST", "/card/dry/fact?dry_run=1").json()["data"]["ok"]
    assert send("GET", "/card/dry/fact").status_code == 404
    assert send("DELETE", "/card/odd/fact?dry_run=1").status_code == 200
    assert send("GET", "/card/odd/fact").status_code == 200


def test_each_refusal_has_its_status_and_code(send):
    for route, body, expected in [
        ("/card/a%00b", {}, (400, "bad_path")),
        ("/card/a%0Ab", {}, (400, "bad_path")),
        ("/card/a%FFb", {}, (400, "bad_path")),
        ("/poem/a", {}, (404, "no_layer")),
        ("/act/issue/vote/odd/why", {}, (404, "not_found")),
        ("/card/odd/fact", {}, (409, "exists")),
        ("/origin/metas.json", {"content": "{}"}, (409, "guard")),
        ("/card/a", {"body": "x" * 2**21}, (413, "too_large")),
        ("/card/a", {"bdoy": "x"}, (422, "invalid")),
        ("/card/a", {"fields": {"issue": "a\0b"}}, (422, "invalid")),
        ("/card/a", {"fields": {"tags": ["a"] * 30_000}}, (422, "invalid")),
        ("/origin/a", {"content_base64": "长"}, (422, "invalid")),
    ]:
        reply = send("POST", route, json=body)
        assert (reply.status_code, reply.json()["error"]) == expected, route


def test_odd_revisions_cursors_and_names_are_never_a_server_fault(send):
    queries = {
        "/card/odd/fact": ["rev"],
        "/history/card/odd/fact": ["before", "limit"],
        "/diff/card/odd/fact": ["since", "until"],
        "/diff": ["rev"],
        "/recent": ["before", "layer", "path"],
        "/tree": ["path", "layer", "after", "candidate"],
        "/manager": ["path"],
        "/managed": ["work", "before"],
    }
    for text in [*ODD_TEXT, "change-²", "change-" + "9" * 30]:
        for route, names in queries.items():
            for name in names:
                send("GET", route, params={name: text})
        assert send("POST", "/revert", json={"rev": text}).status_code == 404
        assert send("PUT", "/card/odd/fact", json={"body": "x", "base_rev": text}).status_code == 409
        assert send("PUT", "/card/odd/fact", json={"files": {text: "x"}}).is_error
        assert send("POST", "/layers", json={"text": text}).status_code == 422
        assert send("GET", f"/{quote(text, safe='')}/x").is_error
        assert send("PUT", "/manager", json={"path": text, "work": "work_none"}).status_code == 404


@pytest.mark.slow
def test_odd_field_values_are_refused_or_stay_readable(send, shared_server):
    for value in ODD_VALUES:
        for name in ("issue", "links", "sources", "pinned"):
            send("PUT", "/card/odd/fact", json={"fields": {name: value}})
        for name in ("decision", "links"):
            send("PUT", "/issue/odd/why", json={"fields": {name: value}})
        for action, fields in [
            ("position", {"claim": value}),
            ("argue", {"position": "p1", "text": "x", "evidence": value}),
            ("rank", {"position": "p1", "rank": value}),
            ("link", {"type": "related", "target": value}),
            ("decide", {"position": "p1", "card": value}),
        ]:
            send("POST", f"/act/issue/{action}/odd/why", json={"fields": fields})
        send("POST", "/act/card/dispute/odd/fact", json={"fields": {"claim": "Not so."}})
        assert send("GET", "/card/odd/fact").is_success
    assert {problem["kind"] for problem in send("GET", "/check").json()["data"]["problems"]} <= {"dangling"}
    git(shared_server.home / "metas", "fsck", "--strict")


def test_backlinks_tell_an_object_from_those_whose_titles_begin_like_it(send):
    for title in ("bug", "bug #1", "bug#2"):
        send("POST", f"/card/back/{quote(title)}")
    links = {"whole": ["bug", "bug#cause"], "part": ["bug#fix"], "others": ["bug #1", "bug#2"]}
    for title, targets in links.items():
        fields = {"links": [f"back/{target}" for target in targets]}
        assert send("POST", f"/card/back/{title}", json={"fields": fields}).status_code == 201
    found = send("GET", "/backlinks", params={"layer": "card", "path": "back/bug"}).json()["data"]
    assert found == [{"layer": "card", "path": "back/part"}, {"layer": "card", "path": "back/whole"}]


def test_a_refusal_names_each_file_and_field_at_fault(http):
    fields = {"rank": "first", "links": [{"type": "supports"}]}
    refusal = http.put("/issue/odd/why", json={"edits": {"positions/Yes.md": {"fields": fields}}}).json()
    assert [(fault["file"], fault["field"], fault["missing"]) for fault in refusal["faults"]] == [
        ("positions/Yes.md", ["rank"], False),
        ("positions/Yes.md", ["links", "0", "target"], True),
    ]
    assert "faults" not in http.get("/card/odd/absent").json()


def test_any_file_is_edited_and_read_by_its_fields(http):
    http.post("/issue/odd/parsed", json={"files": {"positions/No.md": "---\nid: p7\n---\nKept.\n"}}).raise_for_status()
    http.put("/issue/odd/parsed", json={"edits": {"positions/No.md": {"fields": {"rank": "2"}}}}).raise_for_status()
    position = http.get("/issue/odd/parsed", params={"parsed": True}).json()["data"]["parsed"]["positions/No.md"]
    assert (position["fields"], position["body"]) == ({"id": "p7", "rank": 2}, "Kept.")
