"""While nothing happens, the server starts no programs, and it still notices what does happen."""

import subprocess
import time

import pytest

from memorytalk.agents.events import Event
from memorytalk.app.events import detectors
from memorytalk.worklets.worktrees.branch_watcher import BranchWatcher
from tests.support import git, make_repository, wait_until


@pytest.fixture
def started(monkeypatch):
    """Give a function that runs a job and returns the command lines that it started."""
    commands, start = [], subprocess.Popen.__init__

    def note(process, argv, **options):
        commands.append(" ".join(map(str, argv)))
        start(process, argv, **options)

    def during(job):
        commands.clear()
        job()
        return list(commands)

    monkeypatch.setattr(subprocess.Popen, "__init__", note)
    return during


@pytest.fixture
def work(bench, alice):
    return bench.works.create("Wait", by=alice).id


@pytest.fixture
def agent(instance, bench, alice, work):
    """An idle agent whose state shows only on its screen. Any line makes it show a dialog."""
    instance.program("claude", "echo ready; read line; echo 'Enter to confirm · Esc to cancel'; exec cat")
    worklet = bench.worklets.open(work, "claude://", by=alice)
    for event in (Event.PROMPT, Event.STOP):
        bench.states.hear(worklet.id, event)
    wait_until(lambda: "ready" in bench.terminals.screen(work, worklet.id).text)
    return worklet


def test_watching_an_idle_agent_starts_no_program(bench, agent, started):
    bench.watcher.poll()
    assert started(bench.watcher.poll) == started(bench.notices.watch_agents) == []


@pytest.mark.parametrize("ending", [("send-keys", "C-c"), ("kill-session",), ("kill-server",)])
def test_the_watcher_still_notices_an_exit(instance, bench, work, agent, ending):
    bench.watcher.poll()
    instance.tmux(*ending)
    wait_until(lambda: bench.watcher.poll() or bench.worklets.record(work, agent.id).ended_at)


def test_a_screen_is_read_again_only_after_new_output(instance, bench, work, agent, started):
    wait_until(lambda: not any("capture-pane" in command for command in started(bench.worklets.everywhere)))
    instance.tmux("send-keys", "Enter")
    wait_until(lambda: bench.worklets.get(work, agent.id).state == "blocked")


def test_listeners_cost_little_until_a_hook_stirs_an_agent(bench, work, agent, started, monkeypatch):
    wait_until(lambda: bench.worklets.get(work, agent.id).state == "idle")
    later = time.monotonic() + 60
    monkeypatch.setattr(detectors, "monotonic", lambda: later)
    bench.detectors.states()
    assert started(bench.detectors.states) == []
    bench.states.hear(agent.id, Event.PROMPT)
    assert [change.state for change in bench.detectors.states()] == ["busy"]


def test_moved_branches_are_noticed_without_running_git(bench, alice, work, started, tmp_path):
    repository, moves = make_repository(tmp_path / "shop"), []
    bench.worklets.open(work, f"cat://{repository}", worktree=True, by=alice)
    branches = BranchWatcher(bench.stores.databases["works"])
    branches.poll()
    branches.moved.connect(lambda: moves.append("moved"))
    assert started(branches.poll) == moves == []
    for change in (
        ("commit", "--allow-empty", "-m", "Move the base"),
        ("update-ref", "refs/remotes/origin/team/topic", "HEAD~"),
        ("update-ref", "refs/remotes/origin/team/topic", "HEAD"),
        ("pack-refs", "--all"),
        ("update-ref", "-d", "refs/remotes/origin/team/topic"),
    ):
        git(repository, *change)
        branches.poll()
        assert moves.pop() == "moved"
