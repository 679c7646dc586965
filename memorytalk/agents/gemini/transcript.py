"""Read Gemini CLI's transcripts, which are at `tmp/<project>/chats/session-<time>-<start of the id>.jsonl`.

Gemini writes a message again, under the same id, each time that it adds token counts, tool calls or their results.
Compression is Gemini's word for replacing the earlier part of a conversation with a summary.

`notes` is the state that the reader carries from one line of a file to the next.
"""

import glob
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memorytalk.agents.gemini_family import SLASH_COMMAND, without_attached_files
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
from memorytalk.base.prompts import is_from_a_person

_HOOK_CONTEXT = re.compile(r"\s*<hook_context>[^<]*</hook_context>\s*")
# This matches the start of the messages that Gemini itself writes in the user's name.
_GENERATED = re.compile(
    r"<session_context>|\[System: You |System: Potential loop|Please continue\.$"
    r"|I ran the following shell command:|Here is (the user's|a summary of changes in the user's) editor context"
)
_DIRECTORY = re.compile(r"<session_context>.*?\*\*Workspace Directories:\*\*\n +- ([^\n]+)", re.DOTALL)
_SUMMARY = "<state_snapshot>"
_STOP_REFUSED = "Agent execution blocked"
# After a compression's summary, the copies of earlier messages are written within this time.
_COPYING_NS = 2 * 10**9
_REMEMBERED_STEPS = 100


def without_additions(prompt: str) -> str:
    """Remove what hooks and `@` files have added to a prompt."""
    return without_attached_files(_HOOK_CONTEXT.sub("", prompt))


def subagent_pattern(transcript: Path) -> str:
    """Return a glob for the subagents' files.

    Their folder is named by the session's id. The transcript's name ends with only the first eight characters of that
    id, so the glob matches any folder that starts with those.
    """
    return f"{glob.escape(transcript.stem[-8:])}*/*.jsonl"


class GeminiReader:
    past = PastConversations(kind="gemini", folder="tmp", setting="GEMINI_SESSIONS", pattern="chats/**/*.jsonl")

    def head(self, path: Path, record: Record) -> Head | None:
        if "projectHash" not in record:
            return None
        directory = None
        with suppress(OSError, ValueError):
            directory = (path.parent.parent / ".project_root").read_text().strip()
        return Head(record["sessionId"], directory, is_subagent=record.get("kind") == "subagent")

    def events(self, record: Record, notes: Notes) -> Iterator[Event]:
        match record:
            case {"type": "user", "content": content}:
                yield from _user_events(record, text_of(content), notes)
            case {"type": "gemini", "model": _}:
                yield from _model_events(record, notes)
            case {"type": "info", "content": "Request cancelled."}:
                yield TurnEnded(iso_ns(record["timestamp"]), "interrupted")
            case {"type": "error", "content": str(text)} if text.startswith("[API Error"):
                yield TurnEnded(iso_ns(record["timestamp"]), "error")
            case {"type": "warning", "content": str(text)} if text.startswith(_STOP_REFUSED):
                notes["was_continued"] = True
            # The remaining messages are notices on the screen, or replies that no model wrote.
            case {"type": "gemini" | "info" | "warning" | "error"}:
                return
            case {"$patch": _}:  # A patch ends the copies that follow a compression. See `_user_events`.
                notes.pop("copies_until", None)
            case {"projectHash": _}:  # This is the file's header.
                notes["is_subagent"] = record.get("kind") == "subagent"
            case _ if not record.keys() & {"$set", "$rewindTo"}:
                raise UnknownRecordError

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        return {path.stem: path for path in transcript.parent.glob(subagent_pattern(transcript))}


def _user_events(record: Record, sent_text: str, notes: Notes) -> Iterator[Event]:
    at = iso_ns(record["timestamp"])
    if directory_match := _DIRECTORY.match(sent_text):
        yield from moved(at, directory_match[1])
    if _SUMMARY in sent_text and "displayContent" not in record:
        # The messages that survive a compression are written again under new ids, and a patch follows them.
        notes["copies_until"] = at + _COPYING_NS
    if at < notes.get("copies_until", 0):
        return
    parts = record["content"] if isinstance(record["content"], list) else []
    if results := [part["functionResponse"] for part in parts if "functionResponse" in part]:
        yield from (event for result in results for event in _result_events(at, result, notes))
        return
    own_text = without_additions(sent_text)
    if not own_text or _GENERATED.match(own_text) or not _mark_if_new(record["id"], notes):
        return
    yield TurnStarted(at)
    if prompt := _prompt_to_store(own_text, without_additions(text_of(record.get("displayContent"))), sent_text, notes):
        yield Said(at, "human", prompt)


def _prompt_to_store(own_text: str, shown_text: str, sent_text: str, notes: Notes) -> str | None:
    """Return the text to store as the prompt, or None if the message is a subagent's task or a hook's refusal.

    `sent_text` is all that the model received, and `own_text` is that without what hooks and `@` files added.
    `shown_text` is what the screen showed, which Gemini records only if it differs.
    """
    was_continued = notes.pop("was_continued", False)
    previous_digest = notes.get("prompt_digest")
    if notes.get("is_subagent"):
        return None
    if not is_from_a_person(own_text):
        return own_text
    typed_text = shown_text or own_text
    notes["prompt_digest"] = zlib.crc32(typed_text.encode(errors="replace"))
    # When a hook refuses to let the agent stop, Gemini sends the hook's reason as a prompt, but records the person's
    # previous prompt as the text that was shown.
    is_expanded = SLASH_COMMAND.match(typed_text) or without_attached_files(sent_text) != sent_text
    is_hook_reason = typed_text != own_text and notes["prompt_digest"] == previous_digest and not is_expanded
    return None if was_continued or is_hook_reason else typed_text


def _model_events(record: Record, notes: Notes) -> Iterator[Event]:
    at = iso_ns(record["timestamp"])
    calls = record.get("toolCalls") or []
    notes.pop("was_continued", None)
    text = text_of(record["content"]) if _mark_if_new(record["id"], notes) else ""
    if text:
        yield Said(at, "assistant", text)
    if record.get("tokens") and _mark_if_new(f"tokens {record['id']}", notes):
        input_tokens, answer_tokens, thought_tokens, cache_read = counts(
            record["tokens"], "input", "output", "thoughts", "cached"
        )
        yield TokensUsed(
            at, record["model"], input_tokens, answer_tokens + thought_tokens, cache_read, cache_creation=0
        )
    if text and not calls:
        yield TurnEnded(at, "completed")
    for call in calls:
        if _mark_if_new(call["id"], notes):
            yield ToolCalled(at, call["id"], call["name"], spelled_out(call.get("args")))
        for part in call.get("result") or []:
            if "functionResponse" in part:
                yield from _result_events(iso_ns(call["timestamp"]), part["functionResponse"], notes)


def _result_events(at: int, result: Record, notes: Notes) -> Iterator[Event]:
    """Yield a tool's result once, though Gemini writes it with its call and again as the next message."""
    if _mark_if_new(f"result {result['id']}", notes):
        answer = result["response"]
        output = _HOOK_CONTEXT.sub("", text_of(answer.get("output") or answer.get("error")))
        yield ToolReturned(at, result["id"], output, failed="error" in answer)


def _mark_if_new(step: str, notes: Notes) -> bool:
    """Mark a step, such as a message or a tool call, as seen. Return True if it had not been seen before."""
    seen = notes.get("steps", [])
    digest = zlib.crc32(step.encode())
    if digest not in seen:
        notes["steps"] = [*seen[-_REMEMBERED_STEPS:], digest]
    return digest not in seen
