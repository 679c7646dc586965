"""End a subprocess together with every program that it has started."""

import os
import signal
import subprocess
from contextlib import suppress


def end_group(process: subprocess.Popen[bytes]) -> None:
    """End a process that leads its own session. SIGTERM comes first, so that git can remove its lock files."""
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, ending)
            process.wait(timeout=2)
