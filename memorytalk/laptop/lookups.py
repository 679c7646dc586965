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
# A lookup's process that has not answered after this long is assumed to have died.
_LONGEST_LOOKUP_SECONDS = 120


class LookupFolder:
    """This folder holds one conversation's lookups.

    Each lookup has up to three files: `KEY.asked` until its process ends, `KEY.found` with its answer, and `KEY.due`
    once the answer may be sent, which for an edit is after it succeeded. `KEY.due` holds the id of the subagent that
    made the edit, if any.
    """

    def __init__(self, home: Path, agent: str, conversation: object) -> None:
        self._home = home
        self.path = home / FOLDER / _key([agent, conversation])

    def start_lookup(self, payload: dict[str, Any], directory: Path) -> None:
        """Start a lookup if the event is an edit or a prompt.

        The lookup for an edit starts before the edit is made, so that its answer is ready sooner.
        """
        event = payload["hook_event_name"]
        if event in ("PreToolUse", "PostToolUse"):
            question = {"edits": [vars(edit) for edit in edits_in(payload.get("tool_input")) if edit.old != edit.new]}
            if not question["edits"]:
                return
        elif event == "UserPromptSubmit" and payload.get("prompt"):
            question = {"prompt": payload["prompt"]}
        else:
            return
        question_file = self.path / f"{_key([question, str(directory)])}.asked"
        if not (question_file.exists() or question_file.with_suffix(".found").exists()):
            content = json.dumps({**question, "directory": str(directory), "seconds": int(time.time())})
            write_atomically(question_file, content, durable=False)
            start_detached("memorytalk.laptop.lookup_process", str(self._home), str(question_file))
        if event != "PreToolUse":
            question_file.with_suffix(".due").write_text(json.dumps(payload.get("agent_id")))

    def answers(self, payload: dict[str, Any]) -> dict[Path, dict[str, Any]]:
        """Return the finished answers that this hook should send, keyed by their `.due` files.

        Only a Stop hook, which runs at the end of a turn, waits briefly for lookups that are still running.
        """
        due_files = list(self.path.glob("*.due"))
        if payload["hook_event_name"] == "Stop":
            deadline = time.monotonic() + _WAIT_AT_A_STOP_SECONDS
            while any(map(_is_under_way, due_files)) and time.monotonic() < deadline:
                time.sleep(0.02)
        answers = {}
        for due_file in due_files:
            with suppress(OSError, ValueError):
                # A tool call's hook takes only the answers for its own agent or subagent. Any other hook takes all of
                # them, so an answer that came too late for a subagent goes to its parent at the end of the turn.
                if "tool_name" not in payload or json.loads(due_file.read_bytes()) == payload.get("agent_id"):
                    answers[due_file] = json.loads(due_file.with_suffix(".found").read_bytes())
        return answers

    def forget(self, due_file: Path) -> None:
        for suffix in (".due", ".found"):
            due_file.with_suffix(suffix).unlink(missing_ok=True)


def start_detached(module: str, *arguments: str, after_seconds: int = 0) -> None:
    """Run a module in a new process session, so that the agent neither waits for it nor kills it."""
    streams_to_devnull = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
    command = ["sh", "-c", f'sleep {after_seconds}; exec "$@"', "sh", sys.executable, "-P", "-m", module, *arguments]
    os.posix_spawn("/bin/sh", command, os.environ, file_actions=streams_to_devnull, setsid=True)


def _is_under_way(due_file: Path) -> bool:
    with suppress(OSError):
        return due_file.with_suffix(".asked").stat().st_mtime > time.time() - _LONGEST_LOOKUP_SECONDS
    return False


def _key(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value).encode()):08x}"
