from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from memorytalk.errors import Forbidden, Invalid
from tests.support import make_repository, wait_until


@pytest.fixture
def lead(instance, bench, alice):
    """An agent, as its key would name it."""
    instance.program("claude", "exec cat")
    (folder := instance.root / "shop 100%" / "api").mkdir(parents=True)
    work = bench.works.create("Ship the shop", by=alice)
    worklet = bench.worklets.open(work.id, f"claude://{folder.parent}", by=alice)
    return replace(alice, proof="worklet", work=work.id, worklet=worklet.id)


@pytest.fixture
def helper(bench, alice, lead):
    return replace(alice, work=bench.works.create("Write the API", parent=lead.work, by=lead).id)


def children(bench, of):
    return bench.works.forest(root=of.work)[0].children


def test_a_message_is_read_once(use, lead, helper):
    use("tell", by=helper, work=lead.work, text="Which port?")
    assert use("inbox", by=lead) == f"message from {helper.work}, by alice:\n> Which port?"
    assert use("inbox", by=lead) == "Nothing unread."


def test_a_child_starts_with_the_callers_agent_and_from_its_directory(instance, bench, use, lead):
    use("spawn", by=lead, goal="Write the pages")
    use("spawn", by=lead, goal="Write the API", directory="api")
    started = [(each.scheme, each.cwd) for child in children(bench, lead) for each in bench.worklets.all(child.id)]
    assert started == [("claude", f"{instance.root}/shop 100%"), ("claude", f"{instance.root}/shop 100%/api")]


def test_a_child_that_comes_after_another_is_shown_as_waiting(use, lead, helper):
    assert f"(waiting on {helper.work})" in use("spawn", by=lead, goal="Test the API", after=[helper.work])
    assert f"{helper.work} (running): Write the API" in use("read", id=lead.work)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["bash", "touch", "claude:///tmp#"])
def test_only_a_known_agent_can_be_spawned(bench, use, lead, agent):
    with pytest.raises(Invalid, match="is not an agent"):
        use("spawn", by=lead, goal="Anything", agent=agent)
    assert children(bench, lead) == []


def test_a_finished_child_ends_the_wait_and_its_summary_stays_unread(use, lead, helper):
    assert use("wait", by=lead, works=[helper.work], seconds=0).endswith("Nothing unread.")
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(use, "wait", by=lead, works=[helper.work])
        use("finish", by=helper, outcome="done", summary="It listens on 8080.")
        assert waited.result(30) == f"{helper.work} (done): Write the API\n1 unread: call `inbox`."
    assert "It listens on 8080." in use("inbox", by=lead)


def test_a_work_finishes_itself_and_those_below_it_but_none_above(bench, use, lead, helper):
    with pytest.raises(Forbidden):
        use("finish", by=helper, work=lead.work, outcome="dropped", summary="No.")
    use("finish", by=lead, work=helper.work, outcome="dropped", summary="Not needed.")
    assert "(dropped)" in use("wait", by=lead, works=[helper.work])
    use("finish", by=lead, outcome="done", summary="Shipped.")
    assert bench.works.get(lead.work).outcome == "done"
    assert not bench.worklets.get(lead.work, lead.worklet).alive


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["exit", "archive"])
def test_finishing_spares_a_teammates_shell_and_its_worktree(bench, use, lead, alice, tmp_path, ending):
    bob = bench.accounts.owner(bench.accounts.add("bob", by=bench.accounts.owner(None)).name)
    shell = bench.worklets.open(lead.work, f"bash://{make_repository(tmp_path / 'shop')}", worktree=True, by=bob)
    use("finish", by=lead, outcome="done", summary="Shipped.")
    bench.work_actions.update(lead.work, goal="Shipped the shop", by=alice)
    bench.watcher.poll()

    assert [each.id for each in bench.worklets.everywhere()] == [shell.id]
    assert [key.worklet for key in bench.accounts.keys.visible_to(bob)] == [shell.id]
    bench.driver.send(lead.work, shell.id, "test -e .git && echo $((6 * 7))-still", by=bob)
    wait_until(lambda: "42-still" in bench.terminals.screen(lead.work, shell.id).text)

    if ending == "exit":
        bench.driver.send(lead.work, shell.id, "exit", by=bob)
    else:
        bench.work_actions.update(lead.work, status="archived", by=alice)
    wait_until(lambda: not bench.worklets.get(lead.work, shell.id).alive and not Path(shell.cwd).exists())
