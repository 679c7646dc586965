"""Leaving no process behind. tmux is not among ours: it detaches itself, and so worklets go on."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from memorytalk.base.clock import comes_true

_GRACE_SECONDS = 2


def end_descendants() -> None:
    """Such as a `git gc` whose thread we did not wait for. Does nothing where there is no /proc."""
    for how in (signal.SIGTERM, signal.SIGKILL):
        for pid in descendants(os.getpid()):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, how)
        if comes_true(lambda: not descendants(os.getpid()), _GRACE_SECONDS):
            return


def descendants(ancestor: int) -> list[int]:
    """Those that still run."""
    children: dict[int, list[int]] = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            state, parent, *_ = (process / "stat").read_bytes().rpartition(b")")[2].split()
            if state != b"Z":
                children.setdefault(int(parent), []).append(int(process.name))
    found = [ancestor]
    for pid in found:
        found += children.pop(pid, [])
    return found[1:]
