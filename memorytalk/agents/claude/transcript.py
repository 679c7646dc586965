"""Read Claude Code's transcripts, which are at `projects/<folder>/<session>.jsonl`.

`notes` is the state that the reader carries from one line of a file to the next. A fork is a session that begins with a
copy of another session's records. A record with `isSidechain` belongs to a subagent.
"""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from memorytalk.agents.claude.subagents import subagent_files
from memorytalk.agents.reading import Head, PastConversations
from memorytalk.agents.reading.events import Event, Said, TokensUsed, ToolCalled, ToolReturned, TurnEnded, TurnStarted
from memorytalk.agents.reading.queued import QueueChange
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
from memorytalk.base.prompts import with_pastes_quoted

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PASTE_MARK = re.compile(r'</?pasted_content id="\w*">')
# This matches the opening tag of a user message that Claude Code generated, such as a command's output.
_NOT_TYPED = re.compile(r"\s*<(command-|local-command-|bash-|task-notification|system-reminder|user-prompt-submit-)")
_COMMAND_NAME = re.compile(r"<command-name>(.{1,200}?)</command-name>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
# These are built-in commands of Claude Code whose argument is a setting or a name, and is not sent to the model.
_SETTING_COMMAND = re.compile(
    r"/(add-dir|agents|cd|clear|color|config|context|copy|effort|export|fast|hooks|ide|login|mcp|memory|model"
    r"|output-style|permissions|plugins?|rename|resume|sandbox|theme|usage)"
)
# This matches queued text that is not a person's message: a slash command, a shell line that starts with `!`, or a
# notification in a tag such as `<task-notification>`.
_QUEUED_BUT_NOT_SAID = re.compile(r"\s*(/[\w:-]+(\s|$)|!|<([a-z]+-[a-z-]+|channel|tick)[ >])")
_REMEMBERED_RECORDS = 200
_INTERRUPTION = "[Request interrupted by user"


class ClaudeReader:
    past = PastConversations(kind="claude-code", folder="projects", setting="CLAUDE_PROJECTS", pattern="*.jsonl")

    def head(self, path: Path, record: Record) -> Head | None:
        if record.get("type") not in ("user", "assistant") or "message" not in record:
            return None
        # A fork's first lines may still name the session that they were copied from.
        conversation = path.stem if _UUID.fullmatch(path.stem) else record.get("sessionId") or path.stem
        return Head(conversation, record.get("cwd"), is_subagent=path.name.startswith("agent-"))

    def events(self, record: Record, notes: Notes) -> Iterator[Event | QueueChange]:
        # `began` is when the file's first prompt was queued, or 0 if the file starts otherwise. See `_is_copied`.
        if "timestamp" in record and "began" not in notes:
            notes["began"] = iso_ns(record["timestamp"]) if record.get("type") == "queue-operation" else 0
        if record.get("type") in ("user", "assistant") and (_is_copied(record, notes) or _is_repeated(record, notes)):
            return
        if isinstance(session := record.get("sessionId"), str):
            notes["session"] = session
        if "timestamp" in record:
            yield from moved(iso_ns(record["timestamp"]), record.get("cwd"))
        match record:
            case {"type": "user", "timestamp": time, "message": {"content": content}}:
                yield from _user_events(iso_ns(time), record, content, notes)
            # Claude Code itself wrote this message, for example to report an API error.
            case {"type": "assistant", "timestamp": time, "message": {"model": "<synthetic>"}}:
                yield TurnEnded(iso_ns(time), "error" if record.get("isApiErrorMessage") else "completed")
            case {"type": "assistant", "timestamp": time, "message": message}:
                yield from _assistant_events(iso_ns(time), message, notes)
            case {"type": "system", "timestamp": time, "subtype": "turn_duration"}:
                yield TurnEnded(iso_ns(time), "completed")
            # A message that was queued while the agent was busy has been added to the current turn.
            case {"timestamp": time, "attachment": {"type": "queued_command", "prompt": prompt} as queued}:
                yield QueueChange(iso_ns(time), "written", _PASTE_MARK.sub("", text_of(prompt)))
                if queued.get("commandMode", "prompt") == "prompt" and _origin(queued) in ("human", None):
                    yield _prompt(iso_ns(time), text_of(prompt))
            case {"type": "queue-operation", "timestamp": time, "operation": operation}:
                yield _queue_change(iso_ns(time), operation, record)
            case {"type": "api-request-blob"}:  # A copy of what was sent to the model.
                return
            # Other records are bookkeeping. Only one that may contain a message is reported as unknown.
            case _ if "message" in record or record["type"] in ("user", "assistant"):
                raise UnknownRecordError

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        # As in `head`, a file name that is a session id is trusted over the id in the records.
        session = None if _UUID.fullmatch(transcript.stem) else notes.get("session")
        return subagent_files(transcript, session)


def _is_copied(record: Record, notes: Notes) -> bool:
    """Return whether a fork copied this record from its parent.

    A copy either has `forkedFrom`, or is older than the fork's first prompt. The file starts with the record that
    queued that prompt, so its time is known before any copy is read.
    """
    return bool(record.get("forkedFrom")) or iso_ns(record["timestamp"]) < notes["began"]


def _is_repeated(record: Record, notes: Notes) -> bool:
    """Return whether this record has been read before, since Claude may write part of a conversation again.

    Recent records are recognised by their ids, and older ones by their times.
    """
    if "uuid" not in record:
        return False
    recent_records = notes.setdefault("seen", [])
    digest = zlib.crc32(record["uuid"].encode())
    second = iso_ns(record["timestamp"]) // 10**9
    if [digest, second] in recent_records:
        return True
    if len(recent_records) == _REMEMBERED_RECORDS:
        _, oldest_second = recent_records[0]
        if second < oldest_second:
            return True
    recent_records[:] = [*recent_records, [digest, second]][-_REMEMBERED_RECORDS:]
    return False


def _user_events(at: int, record: Record, content: str | list[Record], notes: Notes) -> Iterator[Event | QueueChange]:
    results = [] if isinstance(content, str) else [block for block in content if block["type"] == "tool_result"]
    for result in results:
        yield ToolReturned(
            at, result["tool_use_id"], text_of(result.get("content")), failed=bool(result.get("is_error"))
        )
    text = text_of(content)
    if text and not text.startswith(_INTERRUPTION):
        yield QueueChange(at, "written", _PASTE_MARK.sub("", text))
    if text.startswith(_INTERRUPTION):
        yield TurnEnded(at, "interrupted")
    elif record.get("isMeta") or record.get("isCompactSummary"):
        return
    elif results:
        # Text beside a tool's result is what the person typed when approving the call.
        if text.strip() and not (_NOT_TYPED.match(text) or record.get("isSidechain")):
            yield _prompt(at, text)
    elif text.lstrip().startswith(("<command-name>", "<command-message>")):
        if (command := _typed_command(text)) and not record.get("isSidechain"):
            notes["in_command"] = True
            yield TurnStarted(at)
            yield _prompt(at, command)
    elif text.startswith("<local-command-std") and notes.pop("in_command", False):
        # The slash command printed its output without calling the model, so no reply will end its turn.
        yield TurnEnded(at, "completed")
    elif _origin(record) == "human" or record.get("promptSource") == "sdk" or _is_unmarked_prompt(record, text):
        yield TurnStarted(at)
        yield _prompt(at, text)
    elif _origin(record) or record.get("isSidechain"):  # A notification, or a subagent's task.
        yield TurnStarted(at)


def _typed_command(text: str) -> str | None:
    """Return a slash command as it was typed, or None if it sends nothing to the model."""
    if (name := _COMMAND_NAME.search(text)) is None:
        return None
    arguments = found[1].strip() if (found := _COMMAND_ARGUMENTS.search(text)) else ""
    # Claude Code's own commands are recorded with `<command-name>` first, and others with `<command-message>`.
    may_be_built_in = text.lstrip().startswith("<command-name>") and "\n" not in arguments
    if may_be_built_in and (not arguments or _SETTING_COMMAND.fullmatch(name[1])):
        return None
    return f"{name[1]} {arguments}".strip()


def _queue_change(at: int, operation: str, record: Record) -> QueueChange:
    text = _PASTE_MARK.sub("", text_of(record.get("content")))
    match operation:
        case "enqueue":
            return QueueChange(at, "queued", text, is_typed=bool(text.strip()) and not _QUEUED_BUT_NOT_SAID.match(text))
        case "dequeue":
            return QueueChange(at, "dequeued", text)
        case "remove" if record.get("reason") in (None, "absorbed_mid_turn"):
            return QueueChange(at, "absorbed", text)
        case "remove" | "popAll" | "popOne":
            return QueueChange(at, "withdrawn", text)
    raise UnknownRecordError


def _assistant_events(at: int, message: Record, notes: Notes) -> Iterator[Event]:
    notes.pop("in_command", None)
    blocks = message["content"]
    for block in blocks:
        match block:
            case {"type": "text", "text": text}:
                yield Said(at, "assistant", text)
            case {"type": "tool_use", "id": call, "name": name}:
                yield ToolCalled(at, call, name, spelled_out(block.get("input")))
    yield from _usage(at, message, notes)
    # A `turn_duration` record usually ends the turn, but headless runs and subagents write none.
    if message.get("stop_reason") == "end_turn" and text_of(blocks):
        yield TurnEnded(at, "completed")


def _usage(at: int, message: Record, notes: Notes) -> Iterator[Event]:
    """Yield the tokens not yet counted. Each block of a message repeats the message's usage so far."""
    count_names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    total = counts(message.get("usage") or {}, *count_names)
    previous_total = (
        notes["usage"] if "usage" in notes and notes["message"] == message.get("id") else [0] * len(count_names)
    )
    notes.update(message=message.get("id"), usage=total)
    if total != previous_total:
        uncached, output, cache_read, cache_write = (
            now - before for now, before in zip(total, previous_total, strict=True)
        )
        input_tokens = uncached + cache_read + cache_write
        yield TokensUsed(at, message.get("model", ""), input_tokens, output, cache_read, cache_write)


def _prompt(at: int, text: str) -> Said:
    return Said(at, "human", with_pastes_quoted(text))


def _is_unmarked_prompt(record: Record, text: str) -> bool:
    """Return whether this is a typed prompt from an older version, which does not record a message's origin."""
    is_marked = _origin(record) or record.get("promptSource") or record.get("isSidechain")
    return bool(text) and not is_marked and not _NOT_TYPED.match(text)


def _origin(record: Record) -> str | None:
    kind: str | None = (record.get("origin") or {}).get("kind")
    return kind
