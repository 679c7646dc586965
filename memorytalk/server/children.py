"""End the server's child processes when it stops.

tmux detaches itself and is not among them, so the agents and shells that run in tmux survive.
"""

import os
import signal
from contextlib import suppress
from pathlib import Path

from memorytalk.base.clock import poll_until

_GRACE_SECONDS = 2


def end_descendants() -> None:
    """End every descendant, such as a `git gc` that a background thread started. Without /proc, do nothing."""
    for stop_signal in (signal.SIGTERM, signal.SIGKILL):
        for pid in descendants(os.getpid()):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, stop_signal)
        if poll_until(lambda: not descendants(os.getpid()), _GRACE_SECONDS):
            return


def descendants(ancestor: int) -> list[int]:
    """Return the ids of a process's descendants, leaving out zombies."""
    children: dict[int, list[int]] = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            # The file reads `PID (NAME) STATE PARENT ...`, and the name may itself contain spaces and brackets.
            state, parent, *_ = (process / "stat").read_bytes().rpartition(b")")[2].split()
            if state != b"Z":
                children.setdefault(int(parent), []).append(int(process.name))
    family = [ancestor]
    for pid in family:  # The list grows as the loop runs, so grandchildren are visited too.
        family += children.pop(pid, [])
    return family[1:]
