"""Look up an agent's edits and prompts in a laptop's git history, to warn of undone fixes and removed code.

A lookup is too slow for a hook, so one hook starts a detached process, and a later hook sends what it found.
"""

import json
import os
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from memorytalk.base.file_edits import edits_in
from memorytalk.base.files import write_atomically

FOLDER = "lookups"
_WAIT_AT_A_STOP_SECONDS = 1
# A process that has not answered by then is taken to have died.
_LONGEST_LOOKUP_SECONDS = 120


class LookupFolder:
    """This folder holds one conversation's lookups.

    Each lookup has up to three files: `KEY.asked` until its process ends, `KEY.found` with its answer, and `KEY.due`
    once the answer may be sent, which for an edit is after it succeeded. `KEY.due` holds the id of the subagent that
    made the edit, if any.
    """

    def __init__(self, home: Path, agent: str, conversation: object) -> None:
        self._home, self.path = home, home / FOLDER / _key([agent, conversation])

    def start_lookup(self, payload: dict[str, Any], directory: Path) -> None:
        """Start the lookup that an event calls for. An edit is looked up before it is made, to be ready sooner."""
        event = payload["hook_event_name"]
        if event in ("PreToolUse", "PostToolUse"):
            question = {"edits": [vars(edit) for edit in edits_in(payload.get("tool_input")) if edit.old != edit.new]}
            if not question["edits"]:
                return
        elif event == "UserPromptSubmit" and payload.get("prompt"):
            question = {"prompt": payload["prompt"]}
        else:
            return
        asked = self.path / f"{_key([question, str(directory)])}.asked"
        if not (asked.exists() or asked.with_suffix(".found").exists()):
            written = json.dumps({**question, "directory": str(directory), "seconds": int(time.time())})
            write_atomically(asked, written, durable=False)
            start_detached("memorytalk.laptop.lookup_process", str(self._home), str(asked))
        if event != "PreToolUse":
            asked.with_suffix(".due").write_text(json.dumps(payload.get("agent_id")))

    def answers(self, payload: dict[str, Any]) -> dict[Path, dict[str, Any]]:
        """Return the ready answers for this hook, by their `.due` files. Only a Stop hook waits for the rest."""
        due = list(self.path.glob("*.due"))
        if payload["hook_event_name"] == "Stop":
            until = time.monotonic() + _WAIT_AT_A_STOP_SECONDS
            while any(map(_is_under_way, due)) and time.monotonic() < until:
                time.sleep(0.02)
        answers = {}
        for mark in due:
            with suppress(OSError, ValueError):
                # An answer that came too late for a subagent goes to its parent at the end of the turn.
                if "tool_name" not in payload or json.loads(mark.read_bytes()) == payload.get("agent_id"):
                    answers[mark] = json.loads(mark.with_suffix(".found").read_bytes())
        return answers

    def forget(self, answer: Path) -> None:
        for suffix in (".due", ".found"):
            answer.with_suffix(suffix).unlink(missing_ok=True)


def start_detached(module: str, *arguments: str, after_seconds: int = 0) -> None:
    """Run a module in a session of its own, so that the agent neither waits for it nor ends it."""
    quiet = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
    command = ["sh", "-c", f'sleep {after_seconds}; exec "$@"', "sh", sys.executable, "-P", "-m", module, *arguments]
    os.posix_spawn("/bin/sh", command, os.environ, file_actions=quiet, setsid=True)


def _is_under_way(mark: Path) -> bool:
    with suppress(OSError):
        return mark.with_suffix(".asked").stat().st_mtime > time.time() - _LONGEST_LOOKUP_SECONDS
    return False


def _key(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value).encode()):08x}"
