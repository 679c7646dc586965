"""Start the child processes that import the heavy libraries, and make them exit when the server does."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence

_QUIET_LIBRARIES = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


class Child:
    """Run one module of the `child` package as a subprocess, which inherits the file descriptors in `share`."""

    def __init__(self, module: str, *arguments: object, environment: Mapping[str, str], share: Sequence[int]) -> None:
        self._process = subprocess.Popen(
            # With -P, a `numpy.py` in the server's working folder cannot be imported by mistake.
            [sys.executable, "-P", "-m", f"{__package__}.child.{module}", *map(str, arguments)],
            env={**environment, **_QUIET_LIBRARIES},
            pass_fds=share,
            stdin=subprocess.PIPE,
            # Output is discarded, because a library's error message may quote private text.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        self._process.stdin.close()


def die_with_parent() -> None:
    """Exit this process when its stdin closes.

    The parent never writes to that pipe, so the read below returns only when the parent ends.
    """

    def watch() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
