"""Real servers that start quickly, and that show where they were when they died.

One process does the imports and forks each server. The functions in `SPOTS` count their entries and exits in a
mapped file, which outlives the server. Nothing else about it is changed.
"""

import gc
import importlib
import json
import mmap
import os
import pkgutil
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from functools import wraps
from pathlib import Path

from memorytalk.server import process as server
from memorytalk.server.children import descendants
from tests.support import ROOT, wait_until

SPOTS = {
    "commit": "memorytalk.knowledge.metas.repository:Repository.commit",
    "checkout": "memorytalk.knowledge.metas.checkout:Checkout.follow",
    "git index": "memorytalk.knowledge.metas.checkout:Checkout.refresh_git_index",
    "memory": "memorytalk.knowledge.memories.store:Memories.add",
    "work": "memorytalk.works.tree:Works.create",
    "routing": "memorytalk.knowledge.inbox_router:InboxRouter.catch_up",
    "indexing": "memorytalk.knowledge.recall.documents:Documents.catch_up",
    "fetch": "memorytalk.knowledge.metas.sync.remote:Remote.fetch",
    "merge": "memorytalk.knowledge.metas.sync.intake:Intake.run",
    "push": "memorytalk.knowledge.metas.sync.remote:Remote.push",
    "repack": "memorytalk.knowledge.metas.repository:Repository.repack",
    "upgrade": "memorytalk.base.sql.database:Database._migrate",
}
_SLOW_IMPORTS = (
    "memorytalk.server.http.app",
    "memorytalk.server.http.web_server",
    "alembic.command",
    "alembic.config",
    "sqlalchemy.dialects.sqlite",
)


class Whereabouts:
    """For each spot, how often it has been entered and left."""

    def __init__(self, file):
        with Path(file).open("r+b") as opened:
            self._counts = memoryview(mmap.mmap(opened.fileno(), 0)).cast("Q")

    @classmethod
    def blank(cls, file):
        file.unlink(missing_ok=True)
        file.write_bytes(bytes(16 * len(SPOTS)))
        return cls(file)

    def has_entered(self, spot):
        return self._counts[self._slot(spot)] > 0

    def is_inside(self, spot):
        return self._counts[self._slot(spot)] > self._counts[self._slot(spot) + 1]

    def is_past(self, spot):
        return self.has_entered(spot) and not self.is_inside(spot)

    def watch(self, spot):
        owner, _, name = SPOTS[spot].rpartition(".")
        function, slot = pkgutil.resolve_name(SPOTS[spot]), self._slot(spot)

        @wraps(function)
        def counted(*arguments, **options):
            self._counts[slot] += 1
            try:
                return function(*arguments, **options)
            finally:
                self._counts[slot + 1] += 1

        setattr(pkgutil.resolve_name(owner), name, counted)

    @staticmethod
    def _slot(spot):
        return 2 * list(SPOTS).index(spot)


class Victim:
    def __init__(self, instance, pid, whereabouts):
        self._home, self.pid, self.whereabouts = instance.settings.home, pid, whereabouts
        self.orphans = []

    def kill(self, *, children=False):
        """Returns the spots that it died in. It is stopped first, so that its last children can be listed."""
        os.kill(self.pid, signal.SIGSTOP)
        self.orphans = descendants(self.pid)
        for child in self.orphans if children else []:
            with suppress(ProcessLookupError):
                os.killpg(os.getpgid(child), signal.SIGKILL)
        os.kill(self.pid, signal.SIGKILL)
        spots = set(filter(self.whereabouts.is_inside, SPOTS))  # Now, before a forked child that lives on moves on.
        wait_until(lambda: not self._home.in_use(), "the server to die", timeout=120)
        return spots

    def wait_for_orphans(self):
        wait_until(lambda: not any(map(is_running, self.orphans)), "what the server had started to end", timeout=120)


class Nursery:
    def __init__(self):
        command = [sys.executable, "-m", __name__]
        self._process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def start(self, instance):
        """Returns at once, while the server is still starting."""
        whereabouts = Whereabouts.blank(instance.root / "whereabouts")
        print(json.dumps(instance.env), file=self._process.stdin, flush=True)
        return Victim(instance, int(self._process.stdout.readline()), whereabouts)

    def close(self):
        self._process.communicate()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def _become_server(environment):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(environment["HOME"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open("output", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    whereabouts = Whereabouts("whereabouts")
    for spot in SPOTS:
        whereabouts.watch(spot)
    server.main("127.0.0.1", "0")


def _fork_on_request():
    for name in _SLOW_IMPORTS:
        importlib.import_module(name)
    gc.freeze()  # Or each server would copy these pages when it first collects.
    request = sys.stdin.readline()
    while request:
        if not (pid := os.fork()):
            try:
                _become_server(json.loads(request))
            except Exception:  # noqa: BLE001
                traceback.print_exc()
            finally:
                os._exit(1)
        print(pid, flush=True)
        request = sys.stdin.readline()
        os.kill(pid, signal.SIGKILL)  # It is dead already, unless the run has been cut short.
        os.waitpid(pid, 0)


if __name__ == "__main__":
    _fork_on_request()
