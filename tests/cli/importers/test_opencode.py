import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memorytalk.base.settings import Settings
from memorytalk.cli.importers import transcripts

SCHEMA = """CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, time_created);
            CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
            CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_created, data);"""
START = 1_772_442_000_000


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "opencode/memory-talk").mkdir(parents=True)
    return tmp_path / "opencode"


@pytest.fixture
def chat(folder):
    def chat(session, prompts, *, began=0, database="opencode.db"):
        with closing(sqlite3.connect(folder / database, isolation_level=None)) as db:
            db.executescript(SCHEMA)
            db.execute("INSERT OR IGNORE INTO session VALUES (?, NULL, '/shop', ?)", [session, START + began])
            for at, text in prompts.items():
                key, part = f"{session}{at}", text and json.dumps({"type": "text", "text": text})
                db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", [key, session, START + at, '{"role": "user"}'])
                db.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", [key, key, session, START + max(at, began), part])

    return chat


@pytest.fixture
def imported(bench, bring, folder):
    """Import, and give every stored round's conversation and text, and the names of what was left out."""

    def imported(**environment):
        settings = Settings({"XDG_DATA_HOME": str(folder.parent), **environment})
        problems = transcripts.prepare("opencode", settings)
        found = transcripts.read("opencode", transcripts.default_path("opencode", settings))
        problems += bring(found, lambda batch, by: bench.importer.import_transcript(*batch, by=by), most=1).problems
        rounds = sorted((row.conversation, row.text) for row in bench.conversations.stored.since(0)[0])
        return rounds, [Path(problem.record).name for problem in problems]

    return imported


def test_a_fork_holds_only_its_own_rounds(chat, imported):
    chat("ses_a", {1: "copied"})
    chat("ses_b", {1: "copied", 6: "own"}, began=5)
    assert imported() == ([("ses_a", "copied"), ("ses_b", "own")], [])


def test_every_database_is_read_and_what_is_broken_is_named(chat, imported, folder):
    chat("ses_a", {1: "release", 2: ""})
    chat("ses_b", {1: "channel"}, database="opencode-local.db")
    chat("ses_c", {1: "named"}, database="mine.sqlite")
    (folder / "opencode-broken.db").write_text("Not a database at all.")
    rounds, problems = imported(OPENCODE_DB="mine.sqlite")
    assert [text for _, text in rounds] == ["release", "channel", "named"]
    assert problems == ["opencode-broken.db", "opencode.db, part ses_a2"]


def test_a_conversation_that_went_on_is_brought_up_to_date(chat, imported, folder):
    chat("ses_a", {1: "one"})
    as_an_earlier_release_wrote_it = {"time": START + 1, "role": "user", "directory": "/shop"}
    line = json.dumps(as_an_earlier_release_wrote_it | {"part": {"type": "text", "text": "one"}})
    (folder / "memory-talk/ses_a.jsonl").write_text(f"{line}\n")
    imported()
    chat("ses_a", {2: "two"})
    assert imported() == imported() == ([("ses_a", "one"), ("ses_a", "two")], [])


def test_what_the_plugin_missed_is_kept_apart_from_what_it_wrote(chat, imported, folder):
    chat("ses_a", {1: "before", 2: "with the plugin"})
    part = {"type": "text", "text": "with the plugin", "id": "ses_a2", "sessionID": "ses_a"}
    line = json.dumps({"time": START + 3, "role": "user", "directory": "/shop", "part": part})
    (folder / "memory-talk/ses_a.jsonl").write_text(f"{line}\n")
    assert imported() == imported() == ([("ses_a", "with the plugin"), ("ses_a-imported", "before")], [])
