import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.base import limits
from memorytalk.base.values.exchange import Imported
from memorytalk.errors import TooLarge
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.memories.exchange import as_omp, export, import_memories
from memorytalk.server.http.omp.export_file import ExportFile
from tests.server.omp.wire import NOW, body, contents, memory, refused, remember


def exported(bench, by):
    return [as_omp(each) for each in export(bench.memories, by=by)]


@pytest.fixture
def admin(bench):
    return bench.accounts.owner("admin")


def test_an_export_moves_to_another_home_with_its_ids_and_times(bench, alice, make_instance):
    for number in range(3):
        draft = Draft(content=f"事实 {number}", tags=["A"], metadata={"n": 1.5}, created_at=f"202{5 - number}-01-01")
        bench.memories.add(draft, by=alice)
    records = exported(bench, alice)
    assert [record["content"] for record in records] == ["事实 2", "事实 1", "事实 0"]
    with make_instance().workbench() as other:
        admin = other.accounts.owner("admin")
        assert import_memories(other.memories, records, by=admin) == Imported(imported=3, skipped=0, errors=[])
        assert exported(other, admin) == records


def test_importing_again_adds_nothing_whatever_the_ids(bench, alice):
    records = [memory(id="mem_a"), memory(id="mem_a"), memory(id="0b9f-uuid"), memory(id=7), memory()]
    assert import_memories(bench.memories, records, by=alice) == Imported(imported=4, skipped=1, errors=[])
    assert import_memories(bench.memories, records, by=alice) == Imported(imported=0, skipped=5, errors=[])


def test_bad_records_are_named_and_damage_nothing(bench, alice):
    kept = as_omp(bench.memories.add(Draft(content="Kept"), by=alice))
    records = [kept | {"content": ""}, "text", memory(created_at="noon"), {"content": "No type"}, memory("Good")]
    result = import_memories(bench.memories, records, conflict="overwrite", by=alice)
    causes = [f"Record 1 ({kept['id']}): A memory's `content`", "Record 2: A memory must", "`created_at`", "`type`"]
    assert all(cause in error for cause, error in zip(causes, result.errors, strict=True))
    assert (result.imported, exported(bench, alice)[0]) == (1, kept)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("conflict", ["skip", "overwrite"])
def test_an_id_that_is_someone_elses_gets_a_new_one_once(bench, alice, admin, conflict, shared):
    theirs = bench.memories.add(Draft(content="Theirs", shared=shared), by=admin)
    for _ in range(2):
        import_memories(bench.memories, [memory("Mine", id=theirs.id)], conflict=conflict, by=alice)
    assert bench.memories.get(theirs.id, by=admin) == theirs
    assert [each["content"] for each in exported(bench, alice) if each["id"] != theirs.id] == ["Mine"]


def test_what_teammates_share_and_what_has_expired_is_skipped(bench, alice, admin):
    bench.memories.add(Draft(content="Ours", shared=True), by=admin)
    records = [*exported(bench, alice), memory(expires_at="2001-01-01T00:00:00Z")]
    assert import_memories(bench.memories, records, by=alice) == Imported(imported=0, skipped=2, errors=[])


def test_an_erasure_during_an_export_loses_no_other_memory(bench, alice):
    import_memories(bench.memories, (memory(str(number)) for number in range(600)), by=alice)
    rest = export(bench.memories, by=alice)
    bench.memories.delete(next(rest).id, by=alice)
    assert [each.content for each in rest] == [str(number) for number in range(1, 600)]


def test_conflict_comes_from_the_query_or_the_end_of_the_body(omp):
    changed = remember(omp) | {"content": "Prefers spaces", "updated_at": NOW}
    assert body(omp.post("/v1/import", json={"memories": [changed]})) == {"imported": 0, "skipped": 1, "errors": []}
    omp.post("/v1/import", json={"memories": [changed], "conflict": "overwrite"})
    assert body(omp.get("/v1/export"))["memories"] == [changed]
    omp.post("/v1/import?conflict=duplicate", json={"memories": [changed]})
    assert contents(omp.get("/v1/export")) == ["Prefers spaces"] * 2
    assert "conflict" in refused(omp.post("/v1/import", json={"memories": [], "conflict": ["merge"]}))


@pytest.mark.slow
def test_an_export_larger_than_any_other_request_is_imported(make_instance):
    server = make_instance().start()
    with server.http(server.client().auth.create_key().token) as omp:
        records = [memory("." * 9_990 + str(number)) for number in range(900)]
        assert body(omp.post("/v1/import", json={"memories": records}))["imported"] == 900
        file = omp.get("/v1/export")
        assert len(file.content) > limits.REQUEST_BYTES
        assert set(file.json()) == {"omp_version", "exported_at", "server", "memories"}
        assert body(omp.post("/v1/import", content=file.content)) == {"imported": 0, "skipped": 900, "errors": []}


def test_a_file_that_was_cut_short_imports_nothing(omp):
    assert "not valid JSON" in refused(omp.post("/v1/import", content=json.dumps({"memories": [memory()] * 600})[:-9]))
    assert "array" in refused(omp.post("/v1/import", json={"memories": {"item": memory()}}))
    assert contents(omp.get("/v1/memories")) == []


def test_the_deepest_metadata_that_is_imported_can_be_listed(omp):
    depth = limits.JSON_DEPTH - 4
    record = memory(metadata={"deep": json.loads("[" * depth + "]" * depth)})
    assert body(omp.post("/v1/import", json={"memories": [record]}))["imported"] == 1
    assert body(omp.get("/v1/memories"))["memories"][0]["metadata"] == record["metadata"]


def test_one_huge_record_is_refused_before_it_is_held():
    with pytest.raises(TooLarge):
        ExportFile(io.BytesIO(json.dumps({"memories": [["x" * limits.MB] * 9]}).encode()))


PLAIN = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()


@given(st.lists(st.recursive(PLAIN, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)))
def test_any_json_with_a_bom_and_crlf_reads_as_it_was_written(records):
    text = json.dumps({"server": {"memories": 1}, "memories": records}, indent=1).replace("\n", "\r\n")
    assert list(ExportFile(io.BytesIO(text.encode("utf-8-sig"))).records()) == records
