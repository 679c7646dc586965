import io
import json

import pytest

from memorytalk.base import limits
from memorytalk.base.json_stream import NOT_JSON, values
from memorytalk.cli.importers import omp
from memorytalk.errors import Invalid


def test_an_export_is_imported_once_and_a_bad_record_is_named_by_its_place(server):
    memories = [
        {"id": f"mem_{n}", "content": f"Fact {n}", "type": "semantic", "source": {"tool": "cursor"}} for n in range(260)
    ]
    del memories[255]["content"]
    (server.root / "export.json").write_text(json.dumps({"omp_version": "0.1", "memories": memories}))
    problems = [{"record": "Record 256 (mem_255)", "reason": "A memory's `content` is missing."}]
    assert server.json("import", "omp", "export.json") == {
        "imported": 259,
        "skipped": 0,
        "problems": problems,
        "warnings": [],
        "updated": 0,
        "removed": 0,
    }
    assert server.json("import", "omp", "export.json") == {
        "imported": 0,
        "skipped": 259,
        "problems": problems,
        "warnings": [],
        "updated": 0,
        "removed": 0,
    }


@pytest.mark.parametrize(
    ("data", "records"),
    [(b'{"memories": []}', []), (b'[{"id": 1}]', [{"id": 1}]), (b'\xef\xbb\xbf{"memories": [{}]}\r\n', [{}])],
)
def test_an_export_or_its_bare_list_is_read(data, records):
    assert list(omp.read(io.BytesIO(data))) == records


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'{"memories": [{}, {', "cut short"),
        (b"", "is empty"),
        pytest.param(b"[" * 500 + b"]" * 500, "nested too deeply", id="deep"),
        ('[{"a": "é"},\n{},\n\n]'.encode("utf-16"), "line 2 has a comma after"),
        (b"[\n// note\n]", "line 2 has an unexpected '/'"),
        (b'{"memories": 3}', "no list"),
        (b'[{"mapping": {}}]', "import chatgpt"),
    ],
)
def test_anything_else_is_refused_before_a_record_is_given(data, words):
    with pytest.raises(Invalid) as refusal:
        omp.read(io.BytesIO(data))
    assert words in refusal.value.message + refusal.value.hint


def test_reading_stops_where_the_nesting_is_too_deep():
    def nested(depth):
        return io.BytesIO(b"[" * depth + b"]" * depth)

    assert len(list(values(nested(limits.JSON_DEPTH)))) == 1
    with pytest.raises(NOT_JSON, match="nested"):
        next(values(nested(limits.JSON_DEPTH + 1)))
