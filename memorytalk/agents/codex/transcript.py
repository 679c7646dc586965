"""Read Codex's transcripts, which are at `sessions/YYYY/MM/DD/rollout-<time>-<session>.jsonl`.

`notes` is the state that the reader carries from one line of a file to the next. A fork is a session that begins with a
copy of another session's records. The notes have these keys:

- `own_from`: the ordinal of a subagent's first own record. The records before it are copied from its parent.
- `copied_at`: the time of the latest record that a fork copied, or 0 once the copies have ended.
- `has_items`: whether messages and tool calls are written as `item_completed` records, as newer versions do.
- `recorded` and `totalled`: the running token totals from `token_usage_record` and from `token_count` records.
- `subagents`: the thread ids of the subagents started so far.
- `searches`: see `_web_search`.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memorytalk.agents.reading import Head, PastConversations
from memorytalk.agents.reading.events import Event, Said, TokensUsed, ToolCalled, ToolReturned, TurnEnded, TurnStarted
from memorytalk.agents.reading.values import (
    Notes,
    Record,
    UnknownRecordError,
    counts,
    iso_ns,
    milliseconds_ns,
    moved,
    spelled_out,
    text_of,
)

_USAGE = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
_NO_TOKENS = [0] * len(_USAGE)
# Records that are closer together than this were written in one go, as a fork's copies are.
_AT_ONCE_NS = 10**8
_REMEMBERED_SEARCHES = 20
_IGNORED_ITEMS = {
    "Reasoning",
    "ContextCompaction",
    "HookPrompt",
    "SubAgentActivity",
    "CollabAgentToolCall",
    "ImageView",
}
_KNOWN_RESPONSES = {
    *("message", "agent_message", "reasoning", "compaction", "compaction_summary", "ghost_snapshot"),
    *("function_call", "custom_tool_call", "local_shell_call", "tool_search_call"),
    *("function_call_output", "custom_tool_call_output", "tool_search_output"),
}


class CodexReader:
    past = PastConversations(
        kind="codex", folder="sessions", setting="CODEX_SESSIONS", pattern="*.jsonl*", also="archived_sessions"
    )

    def head(self, path: Path, record: Record) -> Head | None:
        if record.get("type") != "session_meta":
            return None
        meta = record["payload"]
        is_subagent = isinstance(meta.get("source"), dict) and "subagent" in meta["source"]
        return Head(meta["id"], _directory(meta), is_subagent)

    def events(self, record: Record, notes: Notes) -> Iterator[Event]:
        payload = record["payload"]
        at = iso_ns(record["timestamp"])
        if record["type"] == "session_meta":
            if "own_from" not in notes:
                yield from moved(at, _directory(payload))
            # A subagent's file starts with a copy of its parent's history, a second `session_meta` included.
            notes.setdefault("own_from", int(payload.get("subagent_history_start_ordinal") or 0))
            notes.setdefault("has_items", payload.get("history_mode") == "paginated")
            notes.setdefault("copied_at", at if payload.get("forked_from_id") and not notes["own_from"] else 0)
        # A fork's file also starts with a copy, which is recognised by being written all at once.
        if notes.get("copied_at"):
            notes["copied_at"] = at if at - notes["copied_at"] < _AT_ONCE_NS else 0
        if notes.get("copied_at") or record.get("ordinal", 0) < notes.get("own_from", 0):
            return
        if not notes.get("has_items", True):
            yield from _legacy_events(at, payload, notes)
        match record["type"], payload:
            case "turn_context", _:
                yield from moved(at, payload.get("cwd"))
            case "event_msg", {"type": "thread_settings_applied", "thread_settings": {"cwd": directory}}:
                yield from moved(at, directory)
            case "event_msg", {"type": "task_started"}:
                yield TurnStarted(at)
            case "event_msg", {"type": "task_complete"}:
                yield TurnEnded(at, "error" if payload.get("error") else "completed")
            case "event_msg", {"type": "turn_aborted"}:
                yield TurnEnded(at, "interrupted")
            case "event_msg", {"type": "item_completed", "item": item}:
                started_ms = payload.get("started_at_ms")
                yield from _item_events(milliseconds_ns(started_ms) if started_ms else at, at, item, notes)
            case "response_item", {"type": "web_search_call"}:
                yield from _web_search(at, payload, notes)
            case "response_item", {"type": kind} if not notes.get("has_items", True) and kind not in _KNOWN_RESPONSES:
                raise UnknownRecordError
            case "token_usage_record", {"usage": usage}:
                pairs = zip(notes.get("recorded", _NO_TOKENS), counts(usage, *_USAGE), strict=True)
                running_total = [before + added for before, added in pairs]
                yield from _token_events(at, payload, running_total, source="recorded", notes=notes)
            case "event_msg", {"type": "token_count", "info": {"total_token_usage": total}} if not notes.get(
                "has_items"
            ):
                yield from _token_events(at, payload, counts(total, *_USAGE), source="totalled", notes=notes)

    def subagents(self, transcript: Path, notes: Notes) -> dict[str, Path]:
        threads = notes.get("subagents", [])
        paths = (
            [path for day in _days_from(transcript.parent) for path in day.glob("rollout-*.jsonl")] if threads else []
        )
        return {thread: path for path in paths for thread in threads if path.stem.endswith(thread)}


def _directory(meta: Record) -> str | None:
    return meta.get("cwd") or next(iter(meta.get("runtime_workspace_roots") or []), None)


def _token_events(at: int, payload: Record, total: list[int], source: str, notes: Notes) -> Iterator[Event]:
    """Yield the tokens not yet counted. Depending on its version, Codex writes either of two usage records, or both.

    Each kind of record has its own running total in `notes`, and `source` is the key of the one that `total` updates.
    Everything up to the larger of the two totals has been counted already, so only the excess is yielded.
    """
    previous_total = list(map(max, notes.get("recorded", _NO_TOKENS), notes.get("totalled", _NO_TOKENS)))
    notes[source] = total
    if any(new_tokens := [max(now - before, 0) for now, before in zip(total, previous_total, strict=True)]):
        yield TokensUsed(at, payload.get("model", ""), *new_tokens)


def _days_from(first: Path) -> list[Path]:
    """Return this day's folder and all later ones. A subagent may start on a later day than its parent."""
    # A day's folder is `sessions/YYYY/MM/DD`. An archived transcript is not in such a folder.
    later = [day for day in first.parents[2].glob("*/*/*") if day > first] if first.name.isdigit() else []
    return [first, *later]


def _legacy_events(at: int, payload: Record, notes: Notes) -> Iterator[Event]:
    """Yield the messages and tool calls of older versions, which write no `item_completed` records."""
    match payload:
        case {"type": "user_message", "message": str(text)} if payload.get("kind") in (None, "plain"):
            yield Said(at, "human", text)
        case {"type": "agent_message", "message": str(text)}:
            yield Said(at, "assistant", text)
        case {"type": "function_call", "call_id": call, "name": name, "arguments": arguments}:
            yield ToolCalled(at, call, name, spelled_out(_unpacked(arguments)))
        case {"type": "custom_tool_call", "call_id": call, "name": name, "input": text}:
            yield ToolCalled(at, call, name, text)
        case {"type": "local_shell_call", "action": action}:
            yield ToolCalled(at, payload.get("call_id") or payload["id"], "shell", spelled_out(action))
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": call, "output": output}:
            # The tool that starts a subagent returns the subagent's thread id.
            if isinstance(answer := _unpacked(output), dict) and isinstance(answer.get("agent_id"), str):
                notes["subagents"] = [*notes.get("subagents", []), answer["agent_id"]]
            yield ToolReturned(at, call, text_of(_unpacked(output)), failed=False)


def _web_search(at: int, search: Record, notes: Notes) -> Iterator[Event]:
    """Yield a web search as one tool call. The output is empty, because Codex does not record a search's results.

    Codex may write a search as a `web_search_call` record, as a `WebSearch` item, or as both.
    """
    action = search.get("action") or {}
    request = {key: action[key] for key in ("query", "queries", "url", "pattern") if action.get(key)}
    arguments = spelled_out(request or {"query": search.get("query")})
    digest = zlib.crc32(arguments.encode(errors="replace"))
    # This has a [digest, record type] for each recent search that has so far appeared in only one of the two forms.
    unpaired = notes.get("searches", [])
    if twin := next(([seen, kind] for seen, kind in unpaired if seen == digest and kind != search["type"]), None):
        unpaired.remove(twin)
        return
    notes["searches"] = [*unpaired, [digest, search["type"]]][-_REMEMBERED_SEARCHES:]
    call = search.get("id") or f"search-{at}"
    yield ToolCalled(at, call, "web_search", arguments)
    yield ToolReturned(at, call, output="", failed=search.get("status") == "failed")


def _unpacked(value: object) -> object:
    """Parse a string that contains a JSON object, as arguments and some outputs do. Return other values unchanged."""
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else value
    return value


def _item_events(started_at: int, at: int, item: Record, notes: Notes) -> Iterator[Event]:
    def tool(name: str, arguments: object, output: object) -> Iterator[Event]:
        yield ToolCalled(started_at, item["id"], name, spelled_out(arguments))
        yield ToolReturned(at, item["id"], text_of(output), failed=item.get("status", "completed") != "completed")

    match item:
        case {"type": "UserMessage", "content": content}:
            yield Said(at, "human", text_of(content))
        case {"type": "AgentMessage", "content": content}:
            yield Said(at, "assistant", text_of(content))
        case {"type": "Plan", "text": text}:
            yield Said(at, "assistant", text)
        case {"type": "CommandExecution", "command": argv}:
            # Reduce `bash -lc SCRIPT` to the script.
            command = argv[2:] if argv[1:2] in (["-lc"], ["-c"]) else argv
            yield from tool("Bash", {"command": command}, item.get("aggregated_output"))
        case {"type": "McpToolCall", "server": server, "tool": name}:
            output = (item.get("result") or {}).get("content") or item.get("error")
            yield from tool(f"mcp__{server}__{name}", item.get("arguments"), output)
        case {"type": "WebSearch"}:
            yield from _web_search(at, item, notes)
        case {"type": "FileChange", "changes": changes}:
            yield from tool("apply_patch", changes, item.get("stdout"))
        case {"type": "SubAgentActivity", "kind": "started", "agent_thread_id": str(thread)}:
            notes["subagents"] = [*notes.get("subagents", []), thread]
            yield from tool("Agent", {"path": item.get("agent_path")}, output=None)
        case {"type": kind} if kind not in _IGNORED_ITEMS:
            raise UnknownRecordError
