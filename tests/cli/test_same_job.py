"""Where two commands do one job, they do it alike."""

import json

import pytest

from tests.support import git, make_repository


def test_both_ways_to_read_a_document_leave_an_agent_a_receipt(server):
    shop = make_repository(server.root / "shop")
    (shop / "guide.md").write_text("# Guide\n\nAn upload must be under two megabytes.\n")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add a guide")
    server.cli("project", "learn", shop)
    for command in (["read"], ["project", "read"]):
        work = server.client().works.create("Read the guide").id
        assert "two megabytes" in server.cli(*command, "shop:guide.md", "--work", work, CLAUDECODE="1")
        assert "shop:guide.md" in server.cli("work", "receipts", work, "--json"), command


@pytest.mark.slow
def test_both_ways_to_import_an_export_name_a_bad_record_by_its_place(server):
    (server.root / "export.json").write_text(json.dumps({"memories": [{"content": "No type"}] * 260}))
    errors = json.loads(server.run("memory", "import", "export.json", "--json").stdout)["errors"]
    problems = json.loads(server.run("import", "omp", "export.json", "--json").stdout)["problems"]
    assert [f"{each['record']}: {each['reason']}" for each in problems] == errors
    assert errors[-1].startswith("Record 260")
