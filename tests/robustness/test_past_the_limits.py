"""Past each limit, the refusal comes from a server that is given little memory and processor time to spare."""

import base64
import json
import os
import resource
from contextlib import closing
from pathlib import Path

import pytest

from memorytalk.base import limits
from memorytalk.base.limits import MB
from tests.support.instance import Instance

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux limits another process.")

SPARE_BYTES = 300 * MB
SPARE_SECONDS = 10
# As much as a request may hold, so that nothing is refused only for the request's size.
MOST = limits.REQUEST_BYTES - 1000
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 99))
CARD = "/api/metas/card/fact"


def front_matter(header):
    return {"files": {"readme.md": f"---\n{header}\n---\n"}}


def origin(size):
    return {"content_base64": base64.b64encode(bytes(size)).decode()}


# The route, what makes the body, and what the refusal says.
TOO_MUCH = {
    "path characters": (f"/api/metas/card/{'x' * 30_000}", dict, "255 characters"),
    "path bytes": (f"/api/metas/card/{'/'.join(['长' * 60] * 4)}", dict, "600 bytes"),
    "path levels": (f"/api/metas/card/{'a/' * 99}a", dict, "16 deep"),
    "name bytes": (f"/api/metas/card/{'长' * 200}", dict, "255 bytes"),
    "file name": (CARD, lambda: {"files": {"x" * MOST: ""}}, "255 characters"),
    "files": ("/api/metas/issue/why", lambda: {"files": {f"positions/{n}.md": "" for n in range(90_000)}}, "500 files"),
    "edits": ("/api/metas/issue/why", lambda: {"edits": {f"positions/{n}.md": {} for n in range(90_000)}}, "500 files"),
    "body": (CARD, lambda: {"body": "x" * MOST}, "1 MB"),
    "field": (CARD, lambda: {"fields": {"context": "x" * MOST}}, "1 MB"),
    "field values": (CARD, lambda: {"fields": {"tags": ["x"] * 190_000}}, "values"),
    "field values as text": (CARD, lambda: {"fields": {"tags": f"[{'1,' * (MOST // 2)}1]"}}, "values"),
    "fields": (CARD, lambda: {"fields": {f"f{n}": "x" for n in range(90_000)}}, "values"),
    "origin": ("/api/metas/origin/big", lambda: origin(limits.ORIGIN_FILE_BYTES + 1), "25 MB"),
    "origin request": ("/api/metas/origin/big", lambda: origin(28 * MB), f"{limits.ORIGIN_REQUEST_BYTES:,}"),
    "layer": ("/api/metas/layers", lambda: {"text": "#" * MOST}, "65,536 bytes"),
    "layer aliases": ("/api/metas/layers", lambda: {"text": ALIASES}, "20,000 values"),
    "yaml levels": (CARD, lambda: front_matter("tags: " + "[" * 900_000), "nest"),
    "yaml values": (CARD, lambda: front_matter(f"tags: [{'x,' * 400_000}]"), "20,000 values"),
    "yaml aliases": (CARD, lambda: front_matter(ALIASES), "20,000 values"),
    "request": ("/api/works", lambda: {"goal": "x" * limits.REQUEST_BYTES}, f"{limits.REQUEST_BYTES:,}"),
    "anonymous request": ("/api/auth/login", lambda: {"name": "x" * MOST}, f"{limits.ANONYMOUS_REQUEST_BYTES:,}"),
    "goal": ("/api/works", lambda: {"goal": "x" * MOST}, "20,000"),
    "reason": (CARD, lambda: {"reason": "x" * MOST}, "20,000"),
    "message": ("/api/works/{work}/inbox", lambda: {"text": "x" * MOST}, "20,000"),
    "line": ("/api/works/{work}/columns", lambda: {"alias": "x" * MOST}, "500"),
    "input": ("/api/works/{work}/worklets/w1/input", lambda: {"text": "x" * MOST}, "262,144"),
    "page": ("/api/works", lambda: {"goal": "A goal", "after": ["x"] * 100_000}, "1000"),
    "tags": ("/api/memories", lambda: {"content": "A fact", "tags": [f"t{n}" for n in range(100_000)]}, "20"),
    "wrong values": ("/api/memories", lambda: {"content": "A fact", "tags": [0] * (MOST // 2)}, "values"),
    "as many as may be": ("/api/memories", lambda: {"tags": [0] * (limits.JSON_VALUES - 9)}, "valid string"),
    "unknown fields": ("/api/works", lambda: {f"{n:x}": 0 for n in range(MOST // 10)}, "values"),
    "empty objects": ("/v1/memories", lambda: {"metadata": {"a": [{}] * (MOST // 3)}}, "values"),
    "import levels": ("/v1/import", lambda: b'{"memories": ' + b"[" * MOST, "220 deep"),
    "import record": ("/v1/import", lambda: {"memories": [{"content": "x" * 9 * MB}]}, "larger than"),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with closing(Instance(tmp_path_factory.mktemp("l"), MALLOC_ARENA_MAX="2")) as instance:
        yield instance.start()


@pytest.fixture(scope="module")
def work(shared):
    api = shared.client()
    work = api.works.create("A goal").id
    api.worklets.attach(work, "cat://")
    return work


@pytest.fixture
def http(shared, work):
    """Beyond its memory the server answers 500, and beyond its time it is killed."""
    pid = shared.settings.home.server().pid
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[5])
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    for kind, cap in (
        (resource.RLIMIT_DATA, pages * resource.getpagesize() + SPARE_BYTES),
        (resource.RLIMIT_CPU, ticks // os.sysconf("SC_CLK_TCK") + SPARE_SECONDS),
    ):
        resource.prlimit(pid, kind, (cap, resource.prlimit(pid, kind)[1]))
    with shared.http(shared.client().auth.create_key().token) as client:
        yield client


def assert_refused(reply, cause):
    assert reply.is_client_error and cause in reply.text, reply.text[:500]
    assert len(reply.content) < 64 * 1024


@pytest.mark.parametrize("limit", TOO_MUCH)
def test_too_much_is_refused_cheaply(http, work, limit):
    route, make, cause = TOO_MUCH[limit]
    content = body if isinstance(body := make(), bytes) else json.dumps(body, separators=(",", ":"))
    assert_refused(
        http.post(route.format(work=work), content=content, headers={"Content-Type": "application/json"}), cause
    )


@pytest.mark.parametrize("piece", ["a", "0", "aA", "a-", "-", " "])
def test_the_longest_query_is_answered_cheaply(http, work, piece):
    query = piece * (limits.TEXT_CHARACTERS // len(piece))
    for route in ("/api/search", "/api/recall", f"/api/works/{work}/recall"):
        assert http.get(route, params={"q": query}).status_code == 200


def test_a_work_tree_and_its_columns_end_at_their_limits(http):
    work = None
    for _ in range(limits.WORK_DEPTH):
        work = http.post("/api/works", json={"goal": "Deeper", "parent": work}).json()["data"]["id"]
    assert_refused(http.post("/api/works", json={"goal": "Too deep", "parent": work}), str(limits.WORK_DEPTH))
    for _ in range(limits.COLUMNS - 1):
        http.post(f"/api/works/{work}/columns", json={}).raise_for_status()
    assert_refused(http.post(f"/api/works/{work}/columns", json={}), str(limits.COLUMNS))


def test_a_page_and_a_wait_end_at_their_limits(http, work):
    assert_refused(http.get(f"/api/works/{work}/inbox?limit={limits.PAGE + 1}"), str(limits.PAGE))
    assert_refused(http.get(f"/api/works/{work}/inbox?wait={limits.WAIT_SECONDS + 1}"), str(limits.WAIT_SECONDS))


def test_only_the_start_of_a_long_origin_file_is_searched(http):
    text = "aardvark " + "and so on " * (limits.INDEXED_CHARACTERS // 2) + "zeppelin"
    http.post("/api/metas/origin/long.txt", json={"content": text}).raise_for_status()
    found = [len(http.get(f"/api/search?q={word}").json()["data"]["hits"]) for word in ("aardvark", "zeppelin")]
    assert found == [1, 0]
