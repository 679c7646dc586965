"""When a hook gets no answer, it leaves a note for the server and warns the person.

A hook is the command that an agent runs at each event, and the note is a file in the server's data folder, its home.
This code is not in `hook.py`, because Python compiles that script anew for every hook, so its length costs time. This
module is copied to hosts (other machines that run agents), so it must run on Python 3.8.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

from memorytalk.base import notice
from memorytalk.base.files import write_atomically

MISSED_HOOKS = "missed-hooks"
STILL_STARTING = "The server is still starting."
# The prompt is never saved, because it may contain secrets.
_NOTED_FIELDS = ("hook_event_name", "session_id", "transcript_path", "cwd", "source")
_MARKER_SECONDS = 30 * 24 * 3600


class UnansweredHook(Protocol):
    """Declare the attributes of `hook.Hook` that are read here, since importing that class would make a cycle."""

    home: str
    agent: str
    user: str | None
    work: str | None
    is_remote: bool
    # If the hook tried to start the server: why that failed.
    why_down: str | None
    # If the hook tried to start the server: how many seconds it was prepared to wait.
    start_wait: float | None

    def parsed_payload(self) -> dict[str, object]: ...


def answer_without_server(hook: UnansweredHook) -> bytes:
    """Leave a note for a local server, and return the warning that the hook is to print.

    Nothing is written or printed if the hook names a local folder that is not a home.
    """
    if not hook.is_remote:
        if not Path(hook.home, "home.json").is_file():
            return b""
        with suppress(OSError):
            _leave_note(hook)
    return _warning(hook).encode()


def _leave_note(hook: UnansweredHook) -> None:
    """Tell the server, once it is back, which conversation to catch up on, and where the conversation was running."""
    hook_input = hook.parsed_payload()
    # Tool calls and subagents need no note, because the conversation's other hooks name the same transcript.
    if "tool_name" in hook_input or "agent_id" in hook_input:
        return
    payload = {field: str(hook_input[field]) for field in _NOTED_FIELDS if isinstance(hook_input.get(field), str)}
    worklet = os.environ.get("MEMORY_TALK_WORKLET", "").strip() or None
    note = {"agent": hook.agent, "worklet": worklet, "work": hook.work, "user": hook.user, "payload": payload}
    parts = hook.agent, payload.get("session_id", ""), payload.get("hook_event_name", "")
    name = "-".join(_for_file_name(part)[:80] for part in parts)
    if hook.work or payload.get("hook_event_name") == "SessionStart":
        # Such a note may show that the conversation moved to another work (task) or directory. The time in its name
        # prevents a later note from overwriting it.
        name = f"{time.time_ns()}-{name}"
    write_atomically(Path(hook.home, MISSED_HOOKS, f"{name}.json"), json.dumps(note), durable=False)


def _warning(hook: UnansweredHook) -> str:
    """Return the output that warns the person, once in a session, that the server is unavailable."""
    hook_input = hook.parsed_payload()
    if not notice.can_show(hook.agent, hook_input) or notice.is_turned_off(hook.home, hook.user):
        return ""
    why_down = hook.why_down
    if not why_down and hook.start_wait is not None:
        why_down = STILL_STARTING
    if why_down == STILL_STARTING and not hook.start_wait:
        return ""  # This hook did not wait, and the next may well be answered.
    marker = Path(hook.home, "warned-sessions", _for_file_name(f"{hook.agent}-{hook_input.get('session_id')}")[:200])
    if not _create_marker(marker):
        return ""
    cause = why_down or "The server cannot be reached. Run `memory.talk doctor`."
    return notice.with_notice(hook.agent, hook_input, f"No briefs or rules for now. {cause}")


def _for_file_name(text: str) -> str:
    return quote(text, safe="", errors="replace")


def _create_marker(marker: Path) -> bool:
    """Create a marker file, and return False if it existed already. Expired markers are removed."""
    marker.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return False
    with suppress(FileNotFoundError):  # Another hook is removing the old ones too.
        for old in marker.parent.iterdir():
            if old.stat().st_mtime < time.time() - _MARKER_SECONDS:
                old.unlink()
    return True
