"""Read GitHub Copilot CLI's transcripts, which are at `session-state/<session>/events.jsonl`."""

from collections.abc import Iterator
from pathlib import Path

from memorytalk.agents.reading import Head, PastConversations
from memorytalk.agents.reading.events import Event, Said, TokensUsed, ToolCalled, ToolReturned, TurnEnded, TurnStarted
from memorytalk.agents.reading.values import (
    Notes,
    Record,
    UnknownRecordError,
    counts,
    iso_ns,
    moved,
    spelled_out,
    text_of,
)

# A record's type is FAMILY.NAME. An unhandled type in one of these families is ignored, and is not reported as unknown.
_FAMILIES = ("session", "hook", "system", "assistant", "tool", "permission", "subagent", "skill", "user", "model")


class CopilotReader:
    past = PastConversations(kind="copilot", folder="session-state", setting="COPILOT_SESSIONS", pattern="events.jsonl")

    def head(self, path: Path, record: Record) -> Head | None:
        if record.get("type") != "session.start":
            return None
        return Head(path.parent.name, record["data"].get("context", {}).get("cwd"))

    def events(self, record: Record, notes: Notes) -> Iterator[Event]:
        at, data = iso_ns(record["timestamp"]), record["data"]
        if record.get("agentId") or data.get("parentToolCallId"):  # Subagents' records are skipped.
            return
        match record["type"]:
            case "session.start" | "session.resume":
                yield from moved(at, (data.get("context") or {}).get("cwd"))
            case "session.context_changed":
                yield from moved(at, data.get("cwd"))
            case "user.message":
                yield TurnStarted(at)
                if not data.get("source"):  # Only a message that nobody typed has a source.
                    yield Said(at, "human", data["content"])
            case "assistant.message":
                if data.get("content"):
                    yield Said(at, "assistant", data["content"])
                if not data.get("toolRequests"):
                    yield TurnEnded(at, "completed")
            case "tool.execution_start":
                yield ToolCalled(at, data["toolCallId"], data["toolName"], spelled_out(data.get("arguments")))
            case "tool.execution_complete":
                output = (data.get("result") or {}).get("content") or data.get("error")
                yield ToolReturned(at, data["toolCallId"], text_of(output), failed=not data["success"])
            case "session.usage_record":
                usage = counts(data["usage"], "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
                yield TokensUsed(at, data["usage"].get("model", ""), *usage)
            case "abort":
                yield TurnEnded(at, "interrupted")
            case "session.error":
                yield TurnEnded(at, "error")
            case kind if kind.partition(".")[0] not in _FAMILIES:
                raise UnknownRecordError

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        return {}
