"""Read the transcripts that our plugin writes for OpenCode, which itself stores conversations in SQLite.

Each line has one finished part of a message, such as a text or a tool call. The files are `memory-talk/<session>.jsonl`
and, for a subagent, `memory-talk/<session>/agent-<subagent's session>.jsonl`.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from memorytalk.agents.opencode.databases import write_out_past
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

FOLDER = "memory-talk"
_QUOTED_ARGUMENT = re.compile(r'"((?:[^"]|(?<=\\)")*)"')


def unquoted(prompt: str) -> str:
    """Undo the quoting that `opencode run` applies to an argument that contains a space."""
    argument = _QUOTED_ARGUMENT.fullmatch(prompt)
    return argument[1].replace('\\"', '"') if argument else prompt


class OpenCodeReader:
    past = PastConversations(
        kind="opencode", folder=FOLDER, setting="OPENCODE_SESSIONS", pattern="ses_*.jsonl", prepare=write_out_past
    )

    def head(self, path: Path, record: Record) -> Head | None:
        return Head(path.stem, record["directory"]) if "part" in record else None

    def events(self, record: Record, notes: Notes) -> Iterator[Event]:
        at = milliseconds_ns(record["time"])
        yield from moved(at, record.get("directory"))
        match record["role"], record["part"]:
            case _, {"synthetic": True}:  # OpenCode or our hook added this text.
                return
            # This is the subagent's task, which the parent's tool call already contains.
            case "user", _ if record.get("subagent"):
                yield TurnStarted(at)
            case "user", {"type": "text", "text": text} | {"type": "subtask", "prompt": text}:
                yield TurnStarted(at)
                # For a slash command, `text` is the content of the command's file, so the typed command is used.
                yield Said(at, "human", record.get("command") or unquoted(text))
            case "assistant", {"type": "text", "text": text}:
                yield Said(at, "assistant", text)
            case _, {"type": "tool", "callID": call, "tool": name, "state": state}:
                yield ToolCalled(at, call, name, spelled_out(state.get("input")))
                yield ToolReturned(
                    at, call, text_of(state.get("output") or state.get("error")), failed=state["status"] == "error"
                )
            case _, {"type": "step-finish", "tokens": tokens, "reason": reason}:
                uncached, output = counts(tokens, "input", "output")
                cache_read, cache_write = counts(tokens["cache"], "read", "write")
                input_tokens = uncached + cache_read + cache_write
                yield TokensUsed(at, record.get("model") or "", input_tokens, output, cache_read, cache_write)
                if reason != "tool-calls":
                    yield TurnEnded(at, "completed")
            case _:
                raise UnknownRecordError

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        return {path.stem: path for path in transcript.with_suffix("").glob("agent-*.jsonl")}
