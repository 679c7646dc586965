import pytest

from memorytalk.errors import HostUnreachable
from tests.support import join_all, make_repository, wait_until


def tended(bench, condition):
    return wait_until(lambda: bench.host_watcher.check_host(bench.hosts.remote("box")) or condition())


def test_a_shell_runs_there_in_its_project_and_is_traced_ended_and_resumed(bench, box, owner, work, tmp_path):
    project = bench.projects.at(make_repository(tmp_path / "shop", "https://example.invalid/team/shop.git"))
    make_repository(box.disk / "店 copy", "git@example.invalid:team/shop")
    shell = bench.worklets.open(work, "bash://~/店 copy", host="box", by=owner)
    assert (shell.host, shell.project, shell.cwd) == ("box", project, f"{box.home}/店 copy")

    command = 'echo "你好 $((6 * 7)) [$MEMORY_TALK_EMBEDDINGS] $HOME"'
    bench.terminals.send(work, shell.id, command, submit=True, paste=False, by=owner)
    wait_until(lambda: f"你好 42 [] {box.home}" in bench.terminals.screen(work, shell.id).text)
    [ran] = tended(bench, lambda: bench.conversations.rounds(shell.id, limit=5))
    assert ran.text == f"$ {command}\n[exit 0]"

    bench.terminals.send(work, shell.id, "exit 3", submit=False, paste=False, by=owner)
    bench.terminals.press(work, shell.id, ["Enter"], by=owner)
    tended(bench, lambda: bench.worklets.get(work, shell.id).exit_code == 3)
    assert bench.worklets.reenter(work, shell.id, by=owner).alive
    assert box.tmux(shell.handle.socket, "list-sessions", "-F", "#S").split() == [shell.id]


def test_what_is_closed_archived_or_spawned_while_the_link_is_down_is_finished_later(bench, box, owner, work):
    other = bench.works.create("Soon over", by=owner).id
    kept, closed, archived = (bench.worklets.open(w, "cat://", host="box", by=owner) for w in (work, work, other))
    child = bench.spawner.spawn(work, "cat://", "Later", after=[other], host="box", by=owner).id
    box.cable.cut()
    wait_until(lambda: bench.worklets.get(work, kept.id).state == "unreachable")
    with pytest.raises(HostUnreachable, match="goes on"):
        bench.terminals.send(work, kept.id, "Hello", submit=True, paste=False, by=owner)
    bench.worklets.close(work, closed.id, by=owner)
    bench.work_actions.update(other, outcome="done", by=owner)
    join_all(bench.spawner.start_ready())
    assert [key.worklet for key in bench.accounts.keys.visible_to(owner)] == [kept.id]
    assert [(each.alive, each.state) for each in bench.worklets.all(work)] == [(True, "unreachable")]
    assert archived.id in box.tmux(kept.handle.socket, "list-sessions")

    box.cable.restore()
    tended(bench, lambda: bench.worklets.get(work, kept.id).state == "idle")
    assert box.tmux(kept.handle.socket, "list-sessions", "-F", "#S").split() == [kept.id]
    join_all(bench.spawner.start_ready())
    assert [each.host for each in bench.worklets.all(child)] == ["box"]


def test_a_link_that_hangs_holds_up_nothing_else_and_ends_nothing(bench, box, owner, work):
    remote = bench.worklets.open(work, "cat://", host="box", by=owner)
    box.cable.freeze()
    bench.host_watcher.assign()
    bench.worklets.open(work, "cat://", by=owner)
    # Had either waited for the host, it would have been given up by now.
    assert [each.state for each in bench.worklets.everywhere()] == ["idle", "idle"]
    wait_until(lambda: bench.worklets.get(work, remote.id).state == "unreachable")
    box.cable.restore()
    wait_until(lambda: bench.worklets.get(work, remote.id).state == "idle")
