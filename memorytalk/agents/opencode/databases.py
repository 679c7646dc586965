"""Export past conversations from OpenCode's SQLite databases, in the format that our plugin writes.

`memory.talk import` uses this for the conversations that took place without the plugin. In OpenCode a message consists
of parts, such as a text or a tool call, and each part becomes one record.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from memorytalk.agents.reading.values import Record
from memorytalk.base.values.imports import SkippedRecord

# This selects each session with its root, which for a subagent's session is the main conversation.
_SESSIONS = """WITH RECURSIVE tree(id, root) AS (
                   SELECT id, id FROM session WHERE parent_id IS NULL
                   UNION SELECT session.id, root FROM session JOIN tree ON session.parent_id = tree.id)
               SELECT id, root, directory, time_created FROM tree JOIN session USING (id)"""
# This selects the parts of a session's own messages. A fork starts with copies of its parent's messages, which keep
# their original times, so messages that are older than the session are left out.
_OWN_PARTS = """SELECT part.id, part.time_created, message.data, part.data
                FROM part JOIN message ON message.id = message_id
                WHERE part.session_id = ? AND message.time_created >= ?
                ORDER BY message.time_created, message.id, part.id"""
_IGNORED_PARTS = {"step-start", "reasoning", "file", "patch", "snapshot", "agent", "retry", "compaction"}


def write_out_past(folder: Path, environment: Mapping[str, str]) -> Iterator[SkippedRecord]:
    """Export each database beside `folder` to transcripts in `folder`, and yield what could not be read.

    Records that a transcript already has are not written again.
    """
    # There may be several databases, since an OpenCode build that is not a release has its own, named after its
    # release channel.
    configured_databases = [folder.parent / name] if (name := environment.get("OPENCODE_DB")) else []
    databases = sorted(filter(Path.is_file, {*folder.parent.glob("opencode*.db"), *configured_databases}))
    for database in databases:
        try:
            with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as db:
                yield from _write_out_sessions(db, database, folder)
        except (sqlite3.Error, OSError) as error:
            yield SkippedRecord(str(database), f"It cannot be read: {error}.")
    if not databases and (legacy_storage := folder.with_name("storage") / "session").is_dir():
        yield SkippedRecord(
            str(legacy_storage), "It is an older OpenCode's. Start a current one, which moves it into its database."
        )


def _write_out_sessions(db: sqlite3.Connection, database: Path, folder: Path) -> Iterator[SkippedRecord]:
    for session, root, directory, began in db.execute(_SESSIONS).fetchall():
        records = []
        for part_id, time, message_json, part_json in db.execute(_OWN_PARTS, [session, began]):
            try:
                records += _records(part_id, directory, time, message_json, part_json)
            except (ValueError, LookupError, TypeError, AttributeError):
                yield SkippedRecord(f"{database}, part {part_id}", "It was not understood.")
        if session == root:
            _add_missing(folder / f"{Path(session).name}.jsonl", records)
        else:
            file = folder / Path(root).name / f"agent-{Path(session).name}.jsonl"
            _add_missing(file, [{**record, "subagent": True} for record in records])


def _records(part_id: str, directory: str, time: int, message_json: str, part_json: str) -> list[Record]:
    message, part = json.loads(message_json), json.loads(part_json)
    is_running = part.get("state", {}).get("status") in ("pending", "running")
    is_streaming = message["role"] == "assistant" and "time" in part and "end" not in part["time"]
    if part["type"] in _IGNORED_PARTS or message.get("summary") is True or is_running or is_streaming:
        return []
    envelope = {"time": time, "role": message["role"], "model": message.get("modelID"), "directory": directory}
    return [envelope | {"part": part | {"id": part_id}}]


def _add_missing(file: Path, records: list[Record]) -> None:
    """Append the records that a transcript lacks.

    If the plugin wrote the transcript, the records go to a separate file, so that the plugin's file stays in order and
    has only one writer.
    """
    imported_file = file.with_stem(f"{file.stem}-imported")
    present_records = _records_in(file)
    present_keys = {_key(record) for record in [*present_records, *_records_in(imported_file)]}
    # Both forms of the key are tried, because the stored copy of a record may have no id. See `_key`.
    missing = [each for each in records if not {_key(each), (each["time"], each["part"]["type"])} & present_keys]
    if missing:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Only the parts that the plugin wrote name their session.
        is_from_plugin = any("sessionID" in record["part"] for record in present_records)
        with (imported_file if is_from_plugin else file).open("a") as lines:
            lines.writelines(f"{json.dumps(record)}\n" for record in missing)


def _key(record: Record) -> Any:
    """Identify a record by its part's id, or by its time and type if an earlier release exported it without an id."""
    return record["part"].get("id") or (record["time"], record["part"]["type"])


def _records_in(file: Path) -> list[Record]:
    records = []
    with suppress(FileNotFoundError), file.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, LookupError, TypeError, AttributeError):  # The import reports bad lines.
                _key(record := json.loads(line))  # This raises if the record is malformed.
                records.append(record)
    return records
