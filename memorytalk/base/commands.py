"""Run an external command with a time limit and bounded output."""

import os
import selectors
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from memorytalk.base.process_groups import end_group

# This shell script runs the command, and kills it if the server dies. The script's stdin is a pipe that the server
# never writes to. The kernel closes that pipe when the server's process ends, even after a crash or SIGKILL.
# 1. `exec 3<&0 </dev/null` moves the pipe to descriptor 3, and gives the command an empty stdin.
# 2. `{ read ...; kill -KILL 0; } &` waits in the background until the pipe closes, then kills the process group.
# 3. `exec 3<&- "$@"` closes descriptor 3, and replaces the shell with the command.
_KILL_WHEN_STDIN_CLOSES = 'exec 3<&0 </dev/null; { read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 & exec 3<&- "$@"'
_QUIET_SECONDS = 0.2


@dataclass(frozen=True)
class Ended:
    # The exit code, or None if the command timed out or was stopped.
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
    """Run a command until it exits, times out or `stop` is set, and then end its process group.

    Only the last `kept_bytes` of each stream are returned. If `watch` is given, stderr is merged into stdout, and
    `watch` is called with the output so far whenever there is more.
    """
    deadline = time.monotonic() + seconds
    tails = [b"", b""]  # The ends of stdout and of stderr.
    process = subprocess.Popen(
        ["/bin/sh", "-c", _KILL_WHEN_STDIN_CLOSES, "sh", *argv],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if watch else subprocess.PIPE,
        start_new_session=True,
    )
    with process, selectors.DefaultSelector() as pipes:
        for tail_index, pipe in enumerate(filter(None, [process.stdout, process.stderr])):
            pipes.register(pipe, selectors.EVENT_READ, tail_index)
        while time.monotonic() < deadline and not (stop and stop.is_set()):
            has_ended = process.poll() is not None
            # Once both pipes have closed, `select` only sleeps. The command is then probably about to exit, so poll
            # every 10 ms to notice that quickly.
            readable_pipes = pipes.select(_QUIET_SECONDS if pipes.get_map() else 0.01)
            for key, _ in readable_pipes:
                if not (chunk := os.read(key.fd, 65536)):
                    pipes.unregister(key.fileobj)
                tails[key.data] = (tails[key.data] + chunk)[-kept_bytes:]
            if readable_pipes and watch:
                watch(tails[0].decode(errors="replace"))
            if has_ended:
                if not readable_pipes:
                    break
                # Read the rest only briefly: a program that the command left running may go on printing for ever.
                deadline = min(deadline, time.monotonic() + _QUIET_SECONDS)
        code = process.poll()
        end_group(process)
    return Ended(code, *(each.decode(errors="replace") for each in tails))
