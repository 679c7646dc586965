"""Read claude-mem's SQLite database. Its schema has changed often, so each row is read by whichever columns it has."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from memorytalk.base.values.imports import ForeignMemory, SkippedRecord
from memorytalk.cli.importers.records import MALFORMED, Unreadable, label, moment, reason, storable
from memorytalk.errors import Invalid

Row = Mapping[str, Any]

_FILE = "claude-mem.db"
_FOLDER_VARIABLE = "CLAUDE_MEM_DATA_DIR"
# In each pair, the second name is the one that claude-mem's first versions used.
_OBSERVATION_TABLES = ("observations", "memories")
_SUMMARY_TABLES = ("session_summaries", "overviews")
_SECTIONS = ("request", "investigated", "learned", "completed", "next_steps", "notes")
# These kinds of observation are imported as facts (semantic memories), and all others as events (episodic ones).
_LASTING_KINDS = ("decision", "discovery")
_MOST_TAGS = 20
_MOST_FILES = 30


def default_path(environment: Mapping[str, str]) -> Path:
    usual_folder = Path("~/.claude-mem").expanduser()
    chosen_folder = environment.get(_FOLDER_VARIABLE)
    with suppress(OSError, ValueError, AttributeError):
        settings = json.loads((usual_folder / "settings.json").read_bytes())
        chosen_folder = chosen_folder or settings.get("env", settings).get(_FOLDER_VARIABLE)
    return Path(chosen_folder or usual_folder).expanduser()


def read(path: Path) -> Iterator[ForeignMemory | SkippedRecord]:
    path = path / _FILE if path.is_dir() else path
    hint = f"Give its {_FILE}, which is usually in ~/.claude-mem."
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            tables = [table for table in (*_OBSERVATION_TABLES, *_SUMMARY_TABLES) if _is_claude_mem_table(db, table)]
            if not tables:
                raise Invalid(f"{path} is not a claude-mem database: it has no observations.", hint=hint)
            for table in tables:
                yield from _table(db, table)
    except sqlite3.Error as error:
        raise Invalid(f"{path} cannot be read as a claude-mem database: {error}.", hint=hint) from error


def _is_claude_mem_table(db: sqlite3.Connection, table: str) -> bool:
    columns = {row["name"] for row in db.execute("SELECT name FROM pragma_table_info(?)", [table])}
    return columns >= {"id", "project", "created_at_epoch"}


def _table(db: sqlite3.Connection, table: str) -> Iterator[ForeignMemory | SkippedRecord]:
    try:
        for row in db.execute(f"SELECT * FROM {table} ORDER BY id"):
            record = f"{table}, id {row['id']}"
            try:
                yield from storable(_memory(table, dict(row), record))
            except MALFORMED as error:
                yield SkippedRecord(record, reason(error))
    except sqlite3.DatabaseError as error:
        yield SkippedRecord(table, f"The rest of this table cannot be read: {error}.")


def _memory(table: str, row: Row, record: str) -> ForeignMemory:
    kind, text = ("summary", _summary(row)) if table in _SUMMARY_TABLES else (row.get("type"), _observation(row))
    if "sensitive" in (str(name).strip().lower() for name in (kind, *_list(row.get("concepts")))):
        raise Unreadable("claude-mem marked it as sensitive.")
    if not text.strip():
        raise Unreadable("It has no text.")
    tags = (label(tag, length=50) for tag in ("claude-mem", kind, *_list(row.get("concepts"))))
    files = _list(row.get("files_modified") or row.get("files_edited") or row.get("files_touched"))
    return ForeignMemory(
        record=record,
        # Two machines' databases use the same ids, so the time is included to tell their rows apart.
        fingerprint=f"{table}/{row['id']}/{row['created_at_epoch']}",
        content=text,
        type="semantic" if kind in _LASTING_KINDS else "episodic",
        tool="claude-mem",
        session=label(row.get("memory_session_id") or row.get("sdk_session_id") or row.get("session_id")) or None,
        created_at=moment(row["created_at_epoch"] or row.get("created_at")),
        # claude-mem names a git worktree's project `PARENT/WORKTREE`. Use only the parent's name.
        project=label(row.get("merged_into_project") or row["project"], length=90).partition("/")[0] or None,
        tags=list(dict.fromkeys(filter(None, tags)))[:_MOST_TAGS],
        metadata={"files": [label(file) for file in files[:_MOST_FILES]]} if files else {},
    )


def _observation(row: Row) -> str:
    facts = "\n".join(f"- {fact}" for fact in _list(row.get("facts")))
    parts = (row.get("title"), row.get("subtitle"), row.get("narrative") or row.get("text"), facts)
    return "\n\n".join(filter(None, parts))


def _summary(row: Row) -> str:
    sections = [f"{name.replace('_', ' ').capitalize()}: {row[name]}" for name in _SECTIONS if row.get(name)]
    return "\n\n".join(sections) or row.get("content") or ""


def _list(text: str | None) -> list[Any]:
    """Parse a column that holds a JSON array, or in some rows a single bare value."""
    with suppress(ValueError):
        if isinstance(values := json.loads(text or "[]") or [], list):
            return values
    return [text]
