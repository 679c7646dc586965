import itertools
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from memorytalk.errors import Unreachable
from memorytalk.server.children import descendants
from tests.server.test_terminal import Desk
from tests.support import git, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are read from /proc")


@pytest.fixture
def daemon(instance):
    """Its first repack never ends, and has a child of its own."""
    (instance.bin / "git").unlink()
    instance.program("git", f'case "$*" in *"gc --auto"*) sleep 600;; *) exec {shutil.which("git")} "$@";; esac')
    command = [sys.executable, "-m", "memorytalk", "server", "daemon", "--port", "0"]
    with subprocess.Popen(command, env=instance.env, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "Serving" in process.stderr.readline()
            yield process
        finally:
            process.terminate()


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes() != b""
    return False


@pytest.mark.slow
def test_a_busy_server_stops_cleanly_and_loses_nothing(instance, daemon):
    cards, memories, works = [], [], []

    def keep_writing(acknowledged, write):
        with suppress(Unreachable):
            for number in itertools.count():
                acknowledged.append(write(instance.client(), f"Number {number}"))

    with ExitStack() as stack, ThreadPoolExecutor(5) as pool:
        stack.callback(daemon.terminate)
        desk = Desk(instance, stack)
        viewer, events = desk.viewing(), instance.client().events()
        next(events)
        wait = pool.submit(instance.client().works.inbox, desk.work, wait=600)
        jobs = [
            pool.submit(list, events),
            pool.submit(keep_writing, cards, lambda api, text: api.metas.write("card", text).path),
            pool.submit(keep_writing, memories, lambda api, text: api.memories.add(text).id),
            pool.submit(keep_writing, works, lambda api, text: api.works.create(text).id),
        ]
        try:
            wait_until(lambda: min(map(len, (cards, memories, works))) >= 5, "some writes")
            children = descendants(daemon.pid)
        finally:
            daemon.terminate()
        assert viewer.closing()[0] == 1012
        assert (daemon.wait(20), wait.result()) == (0, [])
        for job in jobs:
            job.result()
    assert len(children) >= 3
    assert not list(filter(is_running, children))
    assert not list(instance.home.glob("*-wal"))
    assert daemon.stderr.read() == ""
    git(instance.home / "metas", "fsck", "--strict")

    (instance.bin / "git").unlink()
    (instance.bin / "git").symlink_to(shutil.which("git"))
    api = instance.start().client()
    assert [api.metas.read("card", path).path for path in cards] == cards
    assert [api.memories.get(memory).id for memory in memories] == memories
    assert [api.works.get(work).id for work in works] == works
    api.worklets.send(desk.work, desk.shell, "echo $((6 * 7))nd")
    wait_until(lambda: "42nd" in desk.screen())
