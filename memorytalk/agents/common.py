"""Provide the helpers that several agent plug-ins share, for hook settings, hook output and reading the screen."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memorytalk.agents.events import Event
from memorytalk.agents.tool_calls import EDITING_TOOLS
from memorytalk.hook import START_WAIT_SECONDS

# This matches the line under a menu or a question, such as `enter to confirm · esc to cancel`.
_DIALOG_FOOTER = re.compile(r"\b(enter (to )?(confirm|continue|select)|esc (to )?(cancel|back|exit))\b|↵ confirm", re.I)


def folder_from(environment: Mapping[str, str], variable: str, default: str) -> Path:
    """Return the folder that an environment variable names, or else `default` within the user's home folder."""
    return Path(environment.get(variable) or Path(environment.get("HOME") or Path.home(), default))


def hook_seconds(event: str) -> int:
    """Return the timeout that an agent should give our hook.

    The timeout is a little longer than the limit that the hook sets for itself. That limit is long at a session's start
    and at a prompt, because the hook may then have to wait for the server to start.
    """
    return START_WAIT_SECONDS + 10 if event in (Event.SESSION_START, Event.PROMPT) else 3


def hook_handler(event: str, command: str) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeout": hook_seconds(event)}


def stdio_server(command: Sequence[str]) -> dict[str, Any]:
    return {"command": command[0], "args": list(command[1:])}


def hook_filter(event: str, tools: str = EDITING_TOOLS) -> dict[str, str]:
    """Return the matcher that limits the hook before a tool call to `tools`. Other events have no matcher."""
    return {"matcher": tools} if event == Event.BEFORE_TOOL else {}


def hook_group(event: str, command: str) -> dict[str, Any]:
    """Return the entry for our hook in an event's list of hooks, in Claude Code's format."""
    return {**hook_filter(event), "hooks": [hook_handler(event, command)]}


def hook_output(event: str, text: str) -> str:
    if event == Event.BEFORE_TOOL:
        return denial(event, text)
    if event == Event.STOP:
        return json.dumps({"decision": "block", "reason": text}, ensure_ascii=False)
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}, ensure_ascii=False)


def denial(event: str, text: str) -> str:
    decision = {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": text}
    return json.dumps({"hookSpecificOutput": decision}, ensure_ascii=False)


def named_transcript(payload: Mapping[str, Any]) -> Path | None:
    path = payload.get("transcript_path")
    return Path(path) if isinstance(path, str) and path.endswith(".jsonl") else None


def last_lines(screen: str, count: int) -> str:
    return "\n".join([line for line in screen.splitlines() if line.strip()][-count:])


def shows_dialog(screen: str) -> bool:
    return _DIALOG_FOOTER.search(screen) is not None


def with_tool_named(payload: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Return the payload with its tool renamed as `names` says, if `names` has that tool."""
    name = str(payload.get("tool_name"))
    return {**payload, "tool_name": names.get(name, name)}


def merged(theirs: Any, ours: Any) -> Any:
    """Merge our settings into the user's. Objects are merged by key, lists are joined, and otherwise our value wins."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return theirs | {name: merged(theirs.get(name), value) for name, value in ours.items()}
    return theirs + ours if isinstance(theirs, list) and isinstance(ours, list) else ours
