from concurrent.futures import ThreadPoolExecutor

import pytest

from memorytalk.errors import Busy
from tests.support import git, wait_until


@pytest.fixture
def parent(bench, alice):
    return bench.works.create("Open the bistro", by=alice).id


@pytest.fixture
def child(bench, alice, shop, parent):
    def make(file, *, after=(), outcome="done"):
        work = shop.work({file: "ours\n"} if file else {}, goal=f"Add {file}")
        bench.work_actions.update(work, parent=parent, after=after, outcome=outcome, by=alice)
        return work

    return make


@pytest.fixture
def merge(bench, alice, parent):
    return lambda by=alice: [(each.work, each.result) for each in bench.child_merges.merge(parent, by=by)]


def test_it_goes_in_dependency_order_stops_at_a_failure_and_goes_on_from_there(bench, alice, shop, child, merge):
    last, second, first = child("cake"), child("fish"), child("soup")
    elsewhere = bench.work_actions.create("Taste it", after=[second], by=alice).id
    shop.finish(elsewhere)
    bench.work_actions.update(last, after=[elsewhere], by=alice)
    bench.work_actions.update(second, after=[first], by=alice)
    shop.commit({"fish": "theirs\n"})
    assert merge() == [(first, "landed"), (second, "failed"), (last, "not_tried")]
    assert (shop.folder / "soup").exists() and not (shop.folder / "cake").exists()

    git(shop.folder, "rm", "fish")
    git(shop.folder, "commit", "-m", "Make way")
    assert merge() == [(first, "passed_over"), (second, "landed"), (last, "landed")]
    assert {result for _, result in merge()} == {"passed_over"}


@pytest.mark.slow
def test_only_finished_children_land_and_none_before_what_it_waits_on(bench, alice, shop, child, merge):
    running, dropped = child("soup", outcome=None), child("fish", outcome=None)
    empty = child(None, after=[running])
    waiting = [child("cake", after=[empty]), child("tea", after=[dropped])]
    waiting.append(child("milk", after=waiting[1:]))
    bench.work_actions.update(dropped, outcome="dropped", by=alice)
    free = child("bread")
    passed_over = dict.fromkeys([running, dropped, empty], "passed_over")
    assert dict(merge()) == passed_over | dict.fromkeys(waiting, "waiting") | {free: "landed"}
    assert [name for name in ("soup", "fish", "cake", "tea", "milk") if (shop.folder / name).exists()] == []


@pytest.mark.slow
def test_children_land_on_their_parents_branch_which_is_all_that_an_agent_may_do(bench, shop, parent, child, merge):
    lead = shop.work()
    shop.finish(part := shop.work({"soup": "1\n"}, under=lead))
    (result,) = bench.child_merges.merge(lead, by=shop.agent(lead))
    assert (result.work, result.merge.files) == (part, ["soup"]) and (shop.path(lead) / "soup").exists()
    on_main = child("fish")
    assert merge(shop.agent(parent)) == [(on_main, "failed")]


@pytest.mark.slow
def test_cancelling_stops_the_check_and_the_rest(bench, alice, shop, parent, child, merge):
    first, second = child("soup"), child("fish")
    shop.set(check="sleep 600")
    with ThreadPoolExecutor() as pool:
        merging = pool.submit(merge)
        wait_until(lambda: bench.delivery.progress(first).check)
        with pytest.raises(Busy):
            merge()
        assert bench.child_merges.cancel(parent, by=alice)
    assert merging.result() == [(first, "failed"), (second, "not_tried")]
    assert not bench.child_merges.cancel(parent, by=alice)
