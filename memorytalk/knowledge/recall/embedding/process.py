"""Starting the children that hold the heavy libraries, and tying their lives to the server's."""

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
    """A module of `child`, running."""

    def __init__(self, module: str, *arguments: object, environment: Mapping[str, str], share: Sequence[int]) -> None:
        self._process = subprocess.Popen(
            # -P: a `numpy.py` in the server's working folder is not ours to run.
            [sys.executable, "-P", "-m", f"{__package__}.child.{module}", *map(str, arguments)],
            env={**environment, **_QUIET_LIBRARIES},
            pass_fds=share,
            stdin=subprocess.PIPE,
            # A library's complaint may quote the text that it was given.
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
    """The parent writes nothing to our input, and the system closes it however the parent ends."""

    def watch() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
