"""A notice is one line that a hook shows to the person, and that never reaches the model.

When no server answers, the hook itself imports this module to write a notice. The hook runs without the installed
libraries, and may run on another machine's Python 3.8, so this module must work there too.
"""
# ruff: noqa: PTH103, PTH108, PTH110, PTH118, PTH120, PTH123

from __future__ import annotations

import json
import os
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

# The server's response to a hook has this header, with the value `off`, if the user has turned notices off.
NOTICES_HEADER = "x-memory-talk-notices"

_COMMON_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop")
# The events at which each agent shows a line. Kimi has none, because it gives the model every line that it shows.
_SHOWING_EVENTS = {
    "claude": (*_COMMON_EVENTS, "PreToolUse", "PostToolUseFailure"),
    "codex": (*_COMMON_EVENTS, "PreToolUse"),
    "copilot": _COMMON_EVENTS,
    "gemini": (*_COMMON_EVENTS, "BeforeAgent", "AfterTool", "AfterAgent"),
    "opencode": (*_COMMON_EVENTS, "PreToolUse"),
    "qwen": ("Stop",),
}
# Control characters, halves of surrogate pairs, and invisible marks such as those that reverse the text after them.
_HIDDEN_CATEGORIES = ("Cc", "Cs", "Cf")


def can_show(agent: str, payload: Mapping[str, object]) -> bool:
    """Tell whether the person would see a notice from the hook that got this payload."""
    # An OpenCode that still runs an earlier release's plugin would hand the line to the model.
    if payload.get("agent_id") or (agent == "opencode" and not payload.get("shows_toasts")):
        return False
    return payload.get("hook_event_name") in _SHOWING_EVENTS.get(agent, ())


def with_notice(agent: str, payload: Mapping[str, object], text: str, output: str = "") -> str:
    """Add `memory.talk: TEXT` to a hook's output. Where the agent cannot show it, return the output as it is."""
    if not (text and can_show(agent, payload)):
        return output
    visible = "".join(c for c in text if c.isspace() or unicodedata.category(c) not in _HIDDEN_CATEGORIES)
    line = " ".join(["memory.talk:", *visible.split()])
    if agent == "copilot":
        return _json({"type": "progress", "message": line}) + "\n" + output
    if agent == "opencode":
        return f"\0{line}\0{output}"  # Our plugin splits at NUL, which no text for a model contains.
    return _json({**json.loads(output or "{}"), "systemMessage": line})


def is_turned_off(home: str, user: str | None) -> bool:
    """Tell from the local copy of a person's setting whether notices are off. A hook with no user runs as admin."""
    return os.path.exists(_marker(home, user or "admin"))


def copy_choice(home: str, user: str, *, notices: bool) -> None:
    """Save a person's notices setting where their hooks can read it without the server."""
    marker = _marker(home, user)
    with suppress(OSError):  # It is only a copy, and a full disk must not stop the server or a hook.
        if notices:
            os.unlink(marker)
        else:
            os.makedirs(os.path.dirname(marker), mode=0o700, exist_ok=True)
            open(marker, "wb").close()


def _marker(home: str, user: str) -> str:
    return os.path.join(home, "notices-off", unicodedata.normalize("NFD", user).casefold())


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
