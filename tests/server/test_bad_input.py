import re
from urllib.parse import quote

import pytest

from memorytalk.base import limits
from memorytalk.errors import NotFound

JSON = {"Content-Type": "application/json"}
ODD_TEXT = ["%00", "%0A", "%ED%A0%80", "%25", "-1", "9" * 30, "nan", quote("配置²'\""), "x" * 5000]
ODD_VALUES = [None, "", "a\0\x1b", "x" * 30_000, -1, 10**30, [10**30], [""], {"a": None}]


def assert_refused(reply, status=None):
    assert reply.status_code == status if status else 400 <= reply.status_code < 500, reply.text
    body = reply.json()
    assert body["data"] is None
    assert all(body[name] for name in ("error", "message", "hint"))


def assert_no_fault(reply):
    assert reply.status_code < 500, (reply.request.method, str(reply.url)[:200], reply.request.content[:200])
    if reply.is_error:
        assert_refused(reply)


@pytest.fixture
def routes(shared, operations):
    """Those of works, users and keys, with a way to fill in their paths."""
    api = shared.client()
    work = api.works.create("A goal").id
    api.worklets.attach(work, "cat://")
    good = {"work_id": work, "worklet_id": "w1", "column_id": "c1", "name": "nobody", "key_id": "none"}
    ours = [each for each in operations if re.match("/api/(works|users|auth/keys)", each[1])]
    return [(method, path, about, good) for method, path, about in ours]


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe", b'{"goal": NaN}', b'{"goal": "\\ud800"}', b'{"gaol": "x"}', b"[" * 100_000],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_body_is_refused_and_changes_nothing(http, body):
    before = http.get("/api/works").json()
    assert_refused(http.post("/api/works", content=body, headers=JSON), 422)
    assert_refused(http.post("/api/works", content=body), 422)
    assert http.get("/api/works").json() == before


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "limit"), [("/api/works", limits.REQUEST_BYTES), ("/api/auth/login", limits.ANONYMOUS_REQUEST_BYTES)]
)
def test_a_request_beyond_its_limit_is_refused(http, path, limit, chunked):
    body = b" " * (limit + 1)
    reply = http.post(path, content=iter([body]) if chunked else body, headers=JSON)
    assert_refused(reply, 413)
    assert f"{limit:,}" in reply.json()["message"]


@pytest.mark.slow
def test_odd_ids_and_queries_are_never_a_fault(http, routes):
    for method, path, about, good in routes:
        for parameter in about.get("parameters", []):
            for odd in ODD_TEXT:
                if parameter["in"] == "path":
                    assert_refused(http.request(method, path.format(**good | {parameter["name"]: odd}), json={}))
                else:
                    assert_no_fault(http.request(method, f"{path.format(**good)}?{parameter['name']}={odd}"))


@pytest.mark.slow
def test_odd_values_in_any_field_are_never_a_fault(http, routes):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    plain = {"uri": "https://example.invalid", "column": "c1", "collapsed": True}
    for method, path, about, good in routes:
        if named := re.search(r"schemas/(\w+)", str(about.get("requestBody"))):
            schema = schemas[named[1]]
            required = {name: plain.get(name, "text") for name in schema.get("required", [])}
            for name in schema["properties"]:
                for odd in ODD_VALUES:
                    assert_no_fault(http.request(method, path.format(**good), json=required | {name: odd}))


@pytest.mark.parametrize("header", ["Authorization", "Host", "Origin", "X-Memory-Talk-Work"])
def test_odd_headers_are_refused(http, header):
    for odd in [b"\xff\xfe", b"Bearer \xe9", b"%00", b"%ED%A0%80", b"[::", b"x" * 5000]:
        assert_refused(http.post("/api/works", json={"goal": "A goal"}, headers={header: odd}))


def test_an_id_that_spells_a_route_is_not_found(shared):
    api = shared.client()
    for get, word in ((api.works.get, "servers"), *((api.memories.get, w) for w in ("export", "projects", "search"))):
        with pytest.raises(NotFound, match=word):
            get(word)


@pytest.mark.slow
def test_an_unknown_route_or_method_is_refused_in_the_envelope(http):
    no_route, wrong_method = http.get("/api/nothing"), http.delete("/api/works")
    assert_refused(no_route, 404)
    assert no_route.json()["message"] == "There is no route at this path."
    assert_refused(wrong_method, 405)
    assert wrong_method.json()["message"] == "This route does not take this HTTP method."
