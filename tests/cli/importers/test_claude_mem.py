import sqlite3
from contextlib import closing

import pytest

from memorytalk.base.values.imports import ImportReport, SkippedRecord
from memorytalk.cli.importers import claude_mem
from memorytalk.errors import Invalid

COMMON = {"project": "shop", "created_at_epoch": 1_750_000_000_000}


@pytest.fixture
def database(tmp_path):
    """Each table has just the columns that its rows name, as one version or another would."""

    def database(**tables):
        path = tmp_path / "what? #1" / "claude-mem.db"
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("PRAGMA journal_mode = WAL")
            for table, rows in tables.items():
                columns = {name for row in rows for name in COMMON | row}
                db.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {', '.join(columns)})")
                for row in (COMMON | row for row in rows):
                    marks = ", ".join("?" * len(row))
                    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))
        return path

    return database


def test_observations_and_summaries_keep_their_project_tags_and_time(database, bring, stored):
    observation = {"memory_session_id": "s1", "type": "decision", "title": "Retry twice", "narrative": "Then page."}
    observation |= {"facts": '["Waits 2 s"]', "concepts": '["trade-off"]', "files_modified": '["retry.py"]'}
    summary = {"request": "Fix retries", "next_steps": "Deploy", "merged_into_project": "store"}
    path = database(observations=[observation], session_summaries=[summary])
    before = path.read_bytes()
    assert bring(claude_mem.read(path)) == ImportReport(imported=2)
    first, second = stored()
    assert first.content == "Retry twice\n\nThen page.\n\n- Waits 2 s"
    assert (first.project, first.type, first.tags) == ("shop", "semantic", ["claude-mem", "decision", "trade-off"])
    assert (first.created_at, first.source["session_id"]) == ("2025-06-15T15:06:40.000Z", "s1")
    assert (second.content, second.project) == ("Request: Fix retries\n\nNext steps: Deploy", "store")
    assert bring(claude_mem.read(path.parent)) == ImportReport(skipped=2)
    assert path.read_bytes() == before


def test_older_schemas_are_read(database, bring, stored):
    path = database(
        observations=[{"sdk_session_id": "s", "type": "bugfix", "text": "Closed the leak"}],
        memories=[{"session_id": "s", "text": "Prices are in cents", "concepts": "money"}],
        overviews=[{"session_id": "s", "content": "Set up the shop"}],
    )
    bring(claude_mem.read(path))
    assert [(memory.content, memory.tags[1], memory.source["session_id"]) for memory in stored()] == [
        ("Closed the leak", "bugfix", "s"),
        ("Prices are in cents", "money", "s"),
        ("Set up the shop", "summary", "s"),
    ]


def test_an_empty_row_is_listed(database, bring):
    report = bring(claude_mem.read(database(observations=[{"text": None}, {"text": "Kept"}])))
    assert report == ImportReport(imported=1, problems=[SkippedRecord("observations, id 1", "It has no text.")])


def test_other_files_are_refused_and_none_is_made(bench, instance, samples, tmp_path):
    for path in (instance.home / "memories.db", samples / "chatgpt/conversations.json", tmp_path):
        with pytest.raises(Invalid, match="claude-mem database"):
            list(claude_mem.read(path))
    assert not (tmp_path / "claude-mem.db").exists()


def test_sensitive_records_stay_out_and_are_listed(database, bring, stored):
    rows = [{"type": "sensitive", "text": "A"}, {"concepts": '["Sensitive"]', "text": "B"}, {"text": "Case sensitive"}]
    report = bring(claude_mem.read(database(observations=rows)))
    assert report.problems == [
        SkippedRecord(f"observations, id {n}", "claude-mem marked it as sensitive.") for n in (1, 2)
    ]
    assert [memory.content for memory in stored()] == ["Case sensitive"]


def test_a_memory_that_was_deleted_does_not_come_back(bench, alice, database, bring, stored):
    path = database(observations=[{"text": "The door code is on the mat"}])
    bring(claude_mem.read(path))
    bench.memories.delete(stored()[0].id, by=alice)
    assert (bring(claude_mem.read(path)), stored()) == (ImportReport(skipped=1), [])
