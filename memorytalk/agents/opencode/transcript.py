"""OpenCode keeps conversations in SQLite. Our plugin writes each finished part to `memory-talk/<session>.jsonl`."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from memorytalk.agents.reading import Head, PastConversations
from memorytalk.agents.reading.events import Event, Said, TokensUsed, ToolCalled, ToolReturned, TurnEnded, TurnStarted
from memorytalk.agents.reading.values import (
    Notes,
    Record,
    UnknownRecordError,
    counts,
    milliseconds_ns,
    moved,
    spelled_out,
    text_of,
)
from memorytalk.base.files import write_atomically
from memorytalk.errors import Invalid

FOLDER = "memory-talk"
_PARTS = """SELECT part.time_created, message.data, part.data FROM part JOIN message ON message.id = message_id
            WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id"""


def _write_out_past(folder: Path) -> None:
    """The conversations that were had without our plugin."""
    if not (database := folder.with_name("opencode.db")).is_file():
        return
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as db:
            for session, directory in db.execute(
                "SELECT id, directory FROM session WHERE parent_id IS NULL"
            ).fetchall():
                if not (file := folder / f"{Path(session).name}.jsonl").exists():
                    rows = (
                        (time, json.loads(message), json.loads(part))
                        for time, message, part in db.execute(_PARTS, [session])
                    )
                    records = (
                        {
                            "time": time,
                            "role": message["role"],
                            "model": message.get("modelID"),
                            "directory": directory,
                            "part": part,
                        }
                        for time, message, part in rows
                        if part["type"] in ("text", "tool", "step-finish") and message.get("summary") is not True
                    )
                    if text := "".join(f"{json.dumps(record)}\n" for record in records):
                        write_atomically(file, text, durable=False)
    except (sqlite3.Error, ValueError, KeyError) as error:
        raise Invalid(
            f"{database} cannot be read: {error}.", hint="See whether `memory.talk doctor` knows this version."
        ) from error


class OpenCodeReader:
    past = PastConversations(
        kind="opencode", folder=FOLDER, setting="OPENCODE_SESSIONS", pattern="ses_*.jsonl", prepare=_write_out_past
    )

    def head(self, path: Path, record: Record) -> Head | None:
        return Head(path.stem, record["directory"]) if "part" in record else None

    def events(self, record: Record, notes: Notes) -> Iterator[Event]:
        at = milliseconds_ns(record["time"])
        yield from moved(at, record.get("directory"))
        match record["role"], record["part"]:
            case _, {"synthetic": True}:
                return
            case "user", {"type": "text", "text": text}:
                yield TurnStarted(at)
                yield Said(at, "human", text)
            case "assistant", {"type": "text", "text": text}:
                yield Said(at, "assistant", text)
            case _, {"type": "tool", "callID": call, "tool": name, "state": state}:
                yield ToolCalled(at, call, name, spelled_out(state.get("input")))
                yield ToolReturned(
                    at, call, text_of(state.get("output") or state.get("error")), state["status"] == "error"
                )
            case _, {"type": "step-finish", "tokens": tokens, "reason": reason}:
                (fresh, output), (read, written) = (
                    counts(tokens, "input", "output"),
                    counts(tokens["cache"], "read", "write"),
                )
                yield TokensUsed(at, record.get("model") or "", fresh + read + written, output, read, written)
                if reason != "tool-calls":
                    yield TurnEnded(at, "completed")
            case _:
                raise UnknownRecordError

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        return {}
