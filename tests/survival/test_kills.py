import os
import signal

from tests.support import wait_until
from tests.survival.runner import SHORT_RUN, run


def test_a_server_killed_in_each_phase_keeps_all_that_it_acknowledged(tmp_path_factory):
    survived = list(run(tmp_path_factory.mktemp("kills"), SHORT_RUN, seed=0))
    assert {aim.phase for aim, _, _ in survived} == {"writes", "decisions", "sync", "repacking", "migration"}
    assert all(writes for aim, _, writes in survived if aim.phase in ("writes", "decisions", "sync"))


def test_the_server_goes_on_when_tmux_is_killed(server):
    api = server.client()
    work = api.works.create("Keep going").id
    for _ in range(2):
        api.worklets.attach(work, "bash://")
    pid = api.info().pid

    os.kill(int(server.tmux("display-message", "-p", "#{pid}")), signal.SIGKILL)

    wait_until(lambda: [worklet.state for worklet in api.worklets.all(work)] == ["exited", "exited"])
    assert api.info().pid == pid
    for worklet in (api.worklets.resume(work, "w1"), api.worklets.attach(work, "bash://")):
        api.worklets.send(work, worklet.id, "echo $((6 * 7))nd")
        wait_until(lambda worklet=worklet: "42nd" in api.worklets.screen(work, worklet.id).text)
    assert [worklet.alive for worklet in api.worklets.all(work)] == [True, False, True]
