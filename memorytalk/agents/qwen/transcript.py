"""Read Qwen Code's transcripts, which are at `projects/<folder>/chats/<session>.jsonl`."""

from collections.abc import Iterator
from pathlib import Path

from memorytalk.agents.gemini_family import without_attached_files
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

# Qwen writes a slash command's expanded prompt within this time of the command. A prompt that comes later was typed by
# the person, after the command was stopped.
_EXPANSION_NS = 10 * 10**9


class QwenReader:
    past = PastConversations(kind="qwen", folder="projects", setting="QWEN_PROJECTS", pattern="chats/**/*.jsonl")

    def head(self, path: Path, record: Record) -> Head | None:
        return Head(record["sessionId"], record.get("cwd")) if "parts" in record.get("message", {}) else None

    def events(self, record: Record, notes: Notes) -> Iterator[Event]:
        if record.get("forkedFrom"):  # A forked session starts with copies of its parent's records.
            return
        at = iso_ns(record["timestamp"])
        yield from moved(at, record.get("cwd"))
        match record:
            case {"subtype": "slash_command", "systemPayload": {"sentToModel": True, "rawCommand": command}}:
                notes["command_at"] = at
                yield TurnStarted(at)
                yield Said(at, "human", command)
            # The prompt just after a slash command is the text of the command's file, which nobody typed.
            case {"type": "user"} if "command_at" in notes and at - notes.pop("command_at") < _EXPANSION_NS:
                return
            case {"type": "user", "message": {"parts": parts}}:
                yield TurnStarted(at)
                if record.get("provenance", "real_user") == "real_user" and not record.get("isSidechain"):
                    # Qwen adds a hook's text as a separate part, in a `<qwen:...>` tag.
                    typed_parts = [part for part in parts if not part.get("text", "").lstrip().startswith("<qwen:")]
                    yield Said(at, "human", without_attached_files(text_of(typed_parts)))
            case {"type": "assistant", "message": {"parts": parts}}:
                if text := text_of([part for part in parts if not part.get("thought")]):
                    yield Said(at, "assistant", text)
                calls = [part["functionCall"] for part in parts if "functionCall" in part]
                yield from (ToolCalled(at, call["id"], call["name"], spelled_out(call.get("args"))) for call in calls)
                input_tokens, output_tokens, cache_read = counts(
                    record.get("usageMetadata") or {},
                    "promptTokenCount",
                    "candidatesTokenCount",
                    "cachedContentTokenCount",
                )
                yield TokensUsed(at, record.get("model", ""), input_tokens, output_tokens, cache_read, cache_creation=0)
                if not calls:
                    yield TurnEnded(at, "completed")
            case {"type": "tool_result", "message": {"parts": parts}}:
                for result in (part["functionResponse"] for part in parts if "functionResponse" in part):
                    answer = result["response"]
                    yield ToolReturned(
                        at, result["id"], text_of(answer.get("output") or answer.get("error")), failed="error" in answer
                    )
            case {"type": kind} if kind != "system":
                raise UnknownRecordError

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        chats = transcript.parents[1] if transcript.parent.name == "archive" else transcript.parent
        return {path.stem: path for path in (chats.parent / "subagents" / transcript.stem).glob("agent-*.jsonl")}
