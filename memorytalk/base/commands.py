"""Running an outside command, with a time limit and bounded output."""

import os
import selectors
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from memorytalk.base.process_groups import end_group

# Our end of its input closes however the server ends, and that ends all that the command has started.
_TIED_TO_US = 'exec 3<&0 </dev/null; { read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 & exec 3<&- "$@"'
_QUIET_SECONDS = 0.2


@dataclass(frozen=True)
class Ended:
    # None if it ran out of time, or was stopped.
    code: int | None
    output: str
    errors: str


def run_command(
    argv: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    *,
    seconds: float,
    kept_bytes: int,
    watch: Callable[[str], None] | None = None,
    stop: Event | None = None,
) -> Ended:
    """Only the end of what it prints is kept. With `watch`, its errors are part of its output."""
    deadline, kept = time.monotonic() + seconds, [b"", b""]
    process = subprocess.Popen(
        ["/bin/sh", "-c", _TIED_TO_US, "sh", *argv],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if watch else subprocess.PIPE,
        start_new_session=True,
    )
    with process, selectors.DefaultSelector() as pipes:
        for number, pipe in enumerate(filter(None, [process.stdout, process.stderr])):
            pipes.register(pipe, selectors.EVENT_READ, number)
        while time.monotonic() < deadline and not (stop and stop.is_set()):
            has_ended, ready = process.poll() is not None, pipes.select(_QUIET_SECONDS if pipes.get_map() else 0.01)
            for key, _ in ready:
                if not (chunk := os.read(key.fd, 65536)):
                    pipes.unregister(key.fileobj)
                kept[key.data] = (kept[key.data] + chunk)[-kept_bytes:]
            if ready and watch:
                watch(kept[0].decode(errors="replace"))
            if has_ended:  # A program that it left running may keep the pipe open, and go on printing.
                deadline = min(deadline, time.monotonic() + _QUIET_SECONDS if ready else 0)
        code = process.poll()
        end_group(process)
    return Ended(code, *(each.decode(errors="replace") for each in kept))
