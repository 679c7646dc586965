"""When a hook gets no answer, it leaves a note for the server and warns the person.

This is not in `hook.py`, which Python compiles anew for every hook. It is copied to hosts, so it runs on Python 3.8.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from memorytalk.base import notice
from memorytalk.base.files import write_atomically
from memorytalk.hook import BRIEFED_EVENTS, MISSED_HOOKS, STILL_STARTING, Hook, encoded

# The prompt is never saved, because it may contain secrets.
_NOTED_FIELDS = ("hook_event_name", "session_id", "transcript_path", "cwd", "source")
_MARK_SECONDS = 30 * 24 * 3600


def answer_without_server(hook: Hook) -> bytes:
    """Return what the hook is to print. A folder that is not a home is left alone."""
    if not hook.is_remote:
        if not Path(hook.home, "home.json").is_file():
            return b""
        with suppress(OSError):
            _leave_note(hook)
    return _warning(hook).encode()


def _leave_note(hook: Hook) -> None:
    """Tell the server, once it is back, which conversation to catch up on, and where it was at this time."""
    given = hook.parsed_payload()
    if "tool_name" in given or "agent_id" in given:
        return
    payload = {field: str(given[field]) for field in _NOTED_FIELDS if isinstance(given.get(field), str)}
    worklet = os.environ.get("MEMORY_TALK_WORKLET", "").strip() or None
    note = {"agent": hook.agent, "worklet": worklet, "work": hook.work, "user": hook.user, "payload": payload}
    parts = hook.agent, payload.get("session_id", ""), payload.get("hook_event_name", "")
    name = "-".join(encoded(part)[:80] for part in parts)
    if hook.work or payload.get("hook_event_name") == "SessionStart":
        name = f"{time.time_ns()}-{name}"  # These say when a conversation moved, so none may replace another.
    write_atomically(Path(hook.home, MISSED_HOOKS, f"{name}.json"), json.dumps(note), durable=False)


def _warning(hook: Hook) -> str:
    """Return the output that warns the person, once in a session, that the server is unavailable."""
    given = hook.parsed_payload()
    if not notice.can_show(hook.agent, given) or notice.is_turned_off(hook.home, hook.user):
        return ""
    if hook.why_down == STILL_STARTING and given["hook_event_name"] not in BRIEFED_EVENTS:
        return ""  # This hook did not wait, and the next may well be answered.
    mark = Path(hook.home, "warned-sessions", encoded(f"{hook.agent}-{given.get('session_id')}")[:200])
    if not _create_marker(mark):
        return ""
    cause = hook.why_down or "The server cannot be reached. Run `memory.talk doctor`."
    return notice.with_notice(hook.agent, given, f"No briefs or rules for now. {cause}")


def _create_marker(mark: Path) -> bool:
    """Create a marker file, and return False if it existed already. Expired markers are removed."""
    mark.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        mark.touch(exist_ok=False)
    except FileExistsError:
        return False
    with suppress(FileNotFoundError):  # Another hook is removing the old ones too.
        for old in mark.parent.iterdir():
            if old.stat().st_mtime < time.time() - _MARK_SECONDS:
                old.unlink()
    return True
