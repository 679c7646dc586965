"""Restart the server when a hook that `connect` installed in an agent finds it down.

Several hooks may find it down at once, so they compete for a lock file. The hook that gets the lock passes it to a
starter process, which holds it until the server is ready or has failed. Each hook waits for the lock until its own
timeout. The starter goes on even if they all give up.
"""

import fcntl
import json
import os
import signal
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memorytalk.base.files import write_atomically
from memorytalk.base.home import Home
from memorytalk.base.missed_hook import STILL_STARTING
from memorytalk.base.server_start.last_start import REVIVALS, LastStart, last_start
from memorytalk.base.server_start.process import start_server
from memorytalk.errors import MemoryTalkError

# This lock file is in the home while a hook is starting the server.
STARTING = "server.starting"
# Within this period, the server is restarted at most this many times, and a failed start is not tried again.
_PAUSE_SECONDS, _MOST_ATTEMPTS = 600, 10
_START_IT = "Run `memory.talk server start`."
_STAYS_DOWN = {
    "stopped": f"The server was stopped. {_START_IT}",
    "managed": "The server is down. It last ran as `server daemon`, so start it through its service manager.",
    "unknown": f"The server is down. {_START_IT}",
}


@dataclass
class _Attempts:
    times: list[float] = field(default_factory=list)
    failure: str = ""

    @classmethod
    def read(cls, home: Home) -> "_Attempts":
        try:
            return cls(**json.loads((home.path / REVIVALS).read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, home: Home) -> None:
        write_atomically(home.path / REVIVALS, json.dumps(asdict(self)), durable=False)

    @property
    def recent(self) -> list[float]:
        return [each for each in self.times if abs(time.time() - each) < _PAUSE_SECONDS]


def revive(home: Home, wait_seconds: float, *, is_new_session: bool = False) -> str | None:
    """Restart the server if it is down and a restart is allowed.

    Return None once it runs, or else a message that tells a person why it does not. After a failed start, only the hook
    at the start of a new session tries again, and only after `_PAUSE_SECONDS`.
    """
    if not home.is_claimed:
        return _STAYS_DOWN["unknown"]
    deadline = time.monotonic() + wait_seconds
    try:
        while True:
            # `flock` raises `BlockingIOError` while another hook or its starter has the lock.
            with suppress(BlockingIOError), (home.path / STARTING).open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                start = None if home.in_use() else _next_start(home, is_new_session)
                # Unless there is a start to make, `start` is None (the server runs) or the reason why it stays down.
                if not isinstance(start, LastStart):
                    (home.path / STARTING).unlink(missing_ok=True)
                    return start
                _Attempts([*_Attempts.read(home).recent, time.time()]).write(home)
                _spawn_starter(home, start, lock.fileno())
            if time.monotonic() >= deadline:
                return STILL_STARTING
            time.sleep(0.05)
    except OSError as error:
        return _could_not_start(f"{error.strerror}.")


def _next_start(home: Home, is_new_session: bool) -> LastStart | str:
    """Return how to start the server, or why it stays down."""
    if isinstance(start := last_start(home), str):
        return _STAYS_DOWN[start]
    attempts = _Attempts.read(home)
    if attempts.failure and (attempts.recent or not is_new_session):
        return _could_not_start(attempts.failure)
    if len(attempts.recent) >= _MOST_ATTEMPTS:
        return "The server keeps failing. See `memory.talk server logs`."
    return start


def _could_not_start(cause: str) -> str:
    return f"The server could not restart: {cause} {_START_IT}"


def _spawn_starter(home: Home, start: LastStart, lock: int) -> None:
    import subprocess  # It is slow to import, and a server that stays down does not need it.

    subprocess.run(
        [sys.executable, "-P", "-m", __name__, str(home.path)],
        env=start.environment,
        cwd="/",
        umask=start.umask,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock],
        start_new_session=True,
    )


def _run_starter(home: Home) -> None:
    if os.fork():  # The parent exits, so the orphaned child neither counts as the agent's process nor ends with it.
        return
    # Reset the blocked and ignored signals, which the server would otherwise inherit from the agent.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for ignored in [each for each in signal.valid_signals() if signal.getsignal(each) == signal.SIG_IGN]:
        signal.signal(ignored, signal.SIG_DFL)
    if isinstance(start := last_start(home), LastStart):
        try:
            start_server(home, start.host, start.port, start.environment)
        except MemoryTalkError as error:
            from memorytalk.base.masking import mask

            _Attempts(times=_Attempts.read(home).times, failure=mask(error.message.splitlines()[-1])).write(home)


if __name__ == "__main__":
    _run_starter(Home(Path(sys.argv[1])))
