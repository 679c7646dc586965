import re

import pytest

from tests.server.omp.wire import NOW, body, contents, memory, refused, remember


def test_a_memory_has_the_protocols_fields_and_no_others(omp):
    made = remember(omp, namespace=None, embedding=[0.1], id="mem_mine", shared=True)
    assert re.fullmatch("mem_[a-z0-9]{16}", made["id"])
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}Z", made["created_at"])
    made_by_server = {"id": made["id"], "created_at": made["created_at"], "updated_at": made["created_at"]}
    assert made == memory(tags=[], namespace=None, expires_at=None, metadata={}) | made_by_server
    assert body(omp.get(f"/v1/memories/{made['id']}")) == made


def test_what_the_protocols_readme_and_models_send_is_accepted(omp):
    tags = ["TypeScript", "偏好"]
    made = remember(omp, source={"tool": "claude"}, tags=tags, namespace="项目", expires_at="2099-01-01T08:00:00+08:00")
    assert (made["tags"], made["expires_at"]) == (tags, "2099-01-01T00:00:00.000Z")
    assert set(made["source"]) == {"tool", "timestamp"}
    assert contents(omp.get("/v1/memories", params={"tags": "typescript, 偏好", "namespace": "项目"})) == [
        "Prefers tabs"
    ]


def test_an_update_changes_only_what_it_names_and_null_clears(omp):
    made = remember(omp, tags=["style"], type="procedural", namespace="shop", expires_at="2099-01-01T00:00:00Z")
    changes = {"namespace": None, "expires_at": None, "source": {"session_id": "s1"}}
    changed = body(omp.put(f"/v1/memories/{made['id']}", json=changes))
    source = {"tool": "claude", "timestamp": NOW, "session_id": "s1"}
    assert changed == made | changes | {"source": source, "updated_at": changed["updated_at"]}


def test_a_list_filters_before_it_pages_and_sorts_three_ways(omp):
    first, *_ = [remember(omp, name, tags=["a", "b"]) for name in ("one", "two", "three")]
    remember(omp, "other", tags=["a"], type="episodic", source={"tool": "cursor"})
    omp.put(f"/v1/memories/{first['id']}", json={"metadata": {"seen": True}})
    page = omp.get("/v1/memories?tags=a,b&limit=1&offset=1")
    assert (contents(page), page.json()["total"], page.json()["offset"]) == (["two"], 3, 1)
    assert contents(omp.get("/v1/memories?sort=created_at_asc&limit=2")) == ["one", "two"]
    assert contents(omp.get("/v1/memories?sort=updated_at_desc&limit=2")) == ["one", "other"]
    assert contents(omp.get("/v1/memories?tool=cursor")) == contents(omp.get("/v1/memories?type=episodic")) == ["other"]
    assert body(omp.get("/v1/memories?limit=5000"))["limit"] == 100


def test_a_deleted_or_expired_memory_is_nowhere(omp):
    deleted, expired = remember(omp), remember(omp, expires_at="2001-01-01T00:00:00Z")
    refused(omp.delete(f"/v1/memories/{deleted['id'][:-1]}"), 404, "memory_not_found")
    reply = omp.delete(f"/v1/memories/{deleted['id']}")
    assert (reply.status_code, reply.content) == (204, b"")
    for gone in (deleted, expired):
        for method in ("GET", "PUT", "DELETE"):
            refused(omp.request(method, f"/v1/memories/{gone['id']}", json={}), 404, "memory_not_found")
    for path in ("/v1/memories", "/v1/export", "/v1/memories/search?q=tabs"):
        assert contents(omp.get(path)) == []


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("content", "x" * 10_001),
        ("content", None),
        ("type", "fact"),
        ("source", {"tool": ""}),
        ("source", {"tool": "claude", "timestamp": "yesterday"}),
        ("tags", ["t"] * 21),
        ("expires_at", "9999-12-31T23:59:59-12:00"),
        ("metadata", dict.fromkeys("abcdefghijk")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_field_is_named_in_the_message_and_the_details(omp, field, value):
    kept = remember(omp)
    for method, path in (("POST", "/v1/memories"), ("PUT", f"/v1/memories/{kept['id']}")):
        reply = omp.request(method, path, json=memory() | {field: value})
        assert field in refused(reply)
        assert list(reply.json()["details"]["fieldErrors"]) == [field]
    assert body(omp.get("/v1/memories"))["memories"] == [kept]


def test_search_filters_by_either_method(omp):
    remember(omp, "Payments retry twice", tags=["billing", "ops"], namespace="shop")
    remember(omp, "Uploads retry forever", tags=["ops"], type="procedural")
    assert len(contents(omp.post("/v1/memories/search", json={"q": "retry"}))) == 2
    for wanted in ({"tags": ["billing", "ops"]}, {"namespace": "shop"}, {"type": "semantic"}):
        assert contents(omp.post("/v1/memories/search", json={"q": "retry"} | wanted)) == ["Payments retry twice"]
    assert contents(omp.get("/v1/memories/search?q=retry+policy&tags=billing,ops")) == ["Payments retry twice"]
    assert "q" in refused(omp.post("/v1/memories/search", json={"q": ""}))


@pytest.mark.parametrize("mode", [None, "keyword", "semantic", "hybrid"])
def test_with_no_embedding_model_every_mode_falls_back_and_says_so(omp, mode):
    made = remember(omp)
    found = body(omp.post("/v1/memories/search", json={"q": "tabs", "mode": mode}))
    assert found == {"memories": [made], "total": 1, "mode_used": "keyword"}


@pytest.mark.slow
def test_a_servers_address_may_end_in_a_slash(omp):
    assert omp.get(f"{str(omp.base_url).rstrip('/')}//v1/memories").status_code == 200
