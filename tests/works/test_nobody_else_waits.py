"""A slow git or tmux holds up only the work that it is for, and not for ever."""

import os
import shlex
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.base.background import Job
from memorytalk.base.git import Git
from memorytalk.base.on_host import system
from memorytalk.errors import Conflict, PlatformFailure
from tests.support import git, make_repository, wait_until


@pytest.fixture
def stuck_checkout(bench, alice, tmp_path):
    """Another work's, which stays in a filter until the test is over."""
    repository, begun, gate = make_repository(tmp_path / "large"), tmp_path / "begun", tmp_path / "gate"
    (repository / ".gitattributes").write_text("* filter=slow\n")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Filter")
    wait = f"touch {shlex.quote(str(begun))}; until test -e {shlex.quote(str(gate))}; do sleep 0.1; done; cat"
    git(repository, "config", "filter.slow.smudge", wait)
    slow = bench.works.create("Check out", by=alice).id
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(bench.worklets.open, slow, f"cat://{repository}", worktree=True, by=alice)
        try:
            wait_until(begun.exists)
            yield pool
        finally:
            gate.touch()
    assert opening.result().alive


def test_other_works_go_on_during_a_checkout(bench, alice, work, shows, stuck_checkout, tmp_path):
    def use_another_work():
        worklet = bench.worklets.open(work, f"cat://{make_repository(tmp_path / 'small')}", worktree=True, by=alice)
        bench.driver.send(work, worklet.id, "Still here", by=alice)
        shows(worklet, "Still here")
        bench.watcher.poll()
        assert [each.id for each in bench.worklets.everywhere()] == [worklet.id]
        assert bench.worktrees.diff(work).files == []
        bench.terminals.press(work, worklet.id, ["C-c"], by=alice)
        return bench.work_actions.update(work, outcome="done", by=alice).status

    assert stuck_checkout.submit(use_another_work).result(timeout=60) == "archived"


@pytest.mark.slow
def test_no_program_is_started_while_a_store_is_locked(bench, alice, work, tmp_path, monkeypatch):
    locks = [bench.metas.repository.writer, *(db.writer for db in bench.stores.databases.values())]
    repository, started, start = make_repository(tmp_path / "shop"), set(), subprocess.Popen.__init__

    def note(process, argv, **options):
        started.add((argv[0], any(lock._is_owned() for lock in locks)))
        start(process, argv, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", note)
    child = bench.spawner.spawn(work, f"cat://{repository}", "Build", worktree=True, by=alice)
    bench.driver.send(child.id, "w1", "Hello", by=alice)
    bench.delivery.merge(child.id, by=alice)
    bench.backups.create(tmp_path / "team.tar", by=SYSTEM)
    bench.work_actions.update(child.id, outcome="done", by=alice)
    bench.work_actions.update(child.id, status="running", by=alice)
    bench.worklets.reenter(child.id, "w1", by=alice)
    bench.worklets.close(child.id, "w1", by=alice)
    assert started == {("git", False), ("tmux", False)}


def test_a_job_that_was_held_up_does_not_rest_for_it():
    runs, again = [], threading.Event()

    def job():
        runs.append(time.sleep(0.05))
        if len(runs) == 2:
            again.set()

    (job := Job("waiting", job, rest=1000, every=0)).start()
    try:
        assert again.wait(20)  # A rest by the clock would be the longest, 30 seconds.
    finally:
        job.stop()


def test_a_tmux_that_hangs_is_given_up_on(bench, alice, work, instance, monkeypatch):
    worklet = bench.worklets.open(work, "cat://", by=alice)
    os.kill(server := int(instance.tmux("display-message", "-p", "#{pid}")), signal.SIGSTOP)
    try:
        with monkeypatch.context() as patch, pytest.raises(PlatformFailure, match="no answer"):
            patch.setattr(system, "PROGRAM_SECONDS", 0.2)
            bench.terminals.screen(work, worklet.id)
    finally:
        os.kill(server, signal.SIGCONT)
    assert bench.worklets.get(work, worklet.id).alive


def test_a_git_that_never_gets_through_a_repository_is_ended(bench):
    git(folder := bench.metas.repository.folder, "config", "alias.hang", "!sleep 600")
    with pytest.raises(PlatformFailure, match="was ended after"):
        list(Git.at_git_dir(folder / ".git", {}, seconds=0.2).stream("hang"))


def test_a_repack_that_hangs_is_ended(bench, instance, monkeypatch):
    (instance.bin / "git").unlink()
    instance.program("git", "sleep 600")
    with monkeypatch.context() as patch, pytest.raises(Conflict, match="`git gc` was ended after"):
        patch.setenv("PATH", f"{instance.bin}:{os.environ['PATH']}")
        patch.setattr("memorytalk.knowledge.metas.repository.WHOLE_REPOSITORY_SECONDS", 0.2)
        bench.metas.repository.repack()
