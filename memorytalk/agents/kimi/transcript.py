"""Read Kimi Code's transcripts, which are at `sessions/<folder>/<session>/agents/main/wire.jsonl`.

`notes` is the state that the reader carries from one line of a file to the next.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memorytalk.agents.reading import Head, PastConversations
from memorytalk.agents.reading.events import (
    Ending,
    Event,
    Said,
    TokensUsed,
    ToolCalled,
    ToolReturned,
    TurnEnded,
    TurnStarted,
)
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

_ENDINGS: dict[str, Ending] = {"completed": "completed", "cancelled": "interrupted"}


class KimiReader:
    past = PastConversations(kind="kimi", folder="sessions", setting="KIMI_SESSIONS", pattern="wire.jsonl")

    def head(self, path: Path, record: Record) -> Head | None:
        if not path.match("*/agents/*/wire.jsonl"):
            return None
        session_folder = path.parents[2]
        directory = None
        with suppress(OSError, ValueError, AttributeError):
            state = json.loads((session_folder / "state.json").read_bytes())
            directory = state.get("cwd") or state.get("workDir")
        return Head(
            session_folder.name, directory, is_subagent=path.parent.name != "main", copied_until_ns=_forked_at(path)
        )

    def events(self, record: Record, notes: Notes) -> Iterator[Event]:
        if record.get("type") == "metadata":  # The first line, which alone has no time.
            return
        at = milliseconds_ns(record["time"])
        match record:
            case {"environmentDisclosure": {"cwd": directory}}:
                yield from moved(at, directory)
            case {"type": "turn.prompt"}:
                yield TurnStarted(at)
            case {"type": "turn.ended", "reason": reason}:
                yield TurnEnded(at, _ENDINGS.get(reason, "error"))
            case {"type": "context.append_message", "message": {"origin": {"kind": "user"}, "content": content}}:
                yield Said(at, "human", text_of(content))
            case {"type": "context.append_message", "message": {"origin": {"trigger": "user-slash"} as origin}}:
                name = origin.get("skillName") or origin["commandName"]
                yield Said(at, "human", f"/{name} {origin.get('skillArgs') or origin.get('commandArgs') or ''}".strip())
            case {"type": "context.append_loop_event", "event": event}:
                yield from _loop_events(at, event)
            case {"type": "llm.request", "model": str(model)}:
                notes["model"] = model  # `usage.record` has only the model's alias.
            case {"type": "usage.record", "usage": usage}:
                uncached, output, cache_read, cache_write = counts(
                    usage, "inputOther", "output", "inputCacheRead", "inputCacheCreation"
                )
                input_tokens = uncached + cache_read + cache_write
                yield TokensUsed(at, notes.get("model", ""), input_tokens, output, cache_read, cache_write)

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        if transcript.parent.name != "main":
            return {}
        return {path.parent.name: path for path in transcript.parent.parent.glob("agent-*/wire.jsonl")}


def _forked_at(path: Path) -> int:
    """Return when the session was forked, or 0.

    A fork starts with copies of its parent's records, and only a later `forked` record reveals that they were copies.
    """
    at = 0
    with suppress(OSError), path.open("rb") as lines:
        for line in (line for line in lines if b'"forked"' in line):
            with suppress(ValueError, LookupError, TypeError):
                if (record := json.loads(line))["type"] == "forked":
                    at = milliseconds_ns(record["time"])
    return at


def _loop_events(at: int, event: Record) -> Iterator[Event]:
    match event:
        case {"type": "content.part", "part": {"type": "text", "text": text}}:
            yield Said(at, "assistant", text)
        case {"type": "tool.call", "toolCallId": call, "name": name}:
            yield ToolCalled(at, call, name, spelled_out(event.get("args")))
        case {"type": "tool.result", "toolCallId": call, "result": result}:
            yield ToolReturned(at, call, text_of(result.get("output")), failed=bool(result.get("isError")))
        case {"type": kind} if kind not in ("content.part", "step.begin", "step.end"):
            raise UnknownRecordError
