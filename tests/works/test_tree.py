import pytest

from memorytalk.base import limits
from memorytalk.errors import Conflict, Invalid, NotFound, TooLarge
from memorytalk.works.viewers import Presence
from tests.support import all_at_once


def goals(forest):
    return {node.goal: goals(node.children) for node in forest}


def chain(bench, by, length):
    ids = [None]
    for number in range(length):
        ids.append(bench.works.create(str(number), parent=ids[-1], by=by).id)
    return ids[1:]


def test_works_form_a_forest_that_is_filtered_and_paged_by_tree(bench, alice):
    top, middle, _ = chain(bench, alice, 3)
    bench.works.create("把配置改成环境变量", by=bench.accounts.owner(None))
    assert goals(bench.works.forest(limit=1)) == {"0": {"1": {"2": {}}}}
    assert goals(bench.works.forest(after=top)) == {"把配置改成环境变量": {}}
    assert goals(bench.works.forest(root=middle)) == {"1": {"2": {}}}
    assert goals(bench.works.forest(created_by="admin")) == {"把配置改成环境变量": {}}


def test_an_id_may_be_cut_to_a_unique_prefix_or_suffix(bench, alice):
    for work_id in ("work_1aaa", "work_2aab"):
        bench.works.create("A goal", work_id=work_id, by=alice)
    assert [bench.works.get(ref).id for ref in ("work_1", "ab")] == ["work_1aaa", "work_2aab"]
    with pytest.raises(Invalid, match="work_1aaa, work_2aab"):
        bench.works.get("work_")
    for ref in ("", "%", "_", "1a", "\0", "\ud800", "x" * 10_000):
        with pytest.raises(NotFound):
            bench.works.get(ref)


def test_a_goal_that_is_empty_huge_or_not_text_creates_nothing(bench, alice):
    for goal, refusal in ((" \n", Invalid), ("a\x1b[2J", Invalid), ("x" * 20_001, TooLarge)):
        with pytest.raises(refusal, match="goal"):
            bench.works.create(goal, by=alice)
    assert bench.works.forest() == []


def test_a_work_moves_with_its_children(bench, alice, work):
    _, middle, _ = chain(bench, alice, 3)
    bench.works.update(middle, parent=work[-8:], by=alice)
    assert goals(bench.works.forest()) == {"Ship the release": {"1": {"2": {}}}, "0": {}}
    assert bench.works.update(middle, parent="", by=alice).parent is None


def test_a_cycle_of_parents_is_refused_with_the_rest_of_its_change(bench, alice):
    top, _, bottom = chain(bench, alice, 3)
    for parent in (top, bottom):
        with pytest.raises(Conflict, match="cycle"):
            bench.works.update(top, goal="Renamed", parent=parent, by=alice)
    assert goals(bench.works.forest()) == {"0": {"1": {"2": {}}}}


def test_of_two_works_moved_under_each_other_at_once_one_wins(bench, alice):
    pair = [bench.works.create(goal, by=alice).id for goal in "ab"]
    results = all_at_once(2, lambda n: bench.works.update(pair[n], parent=pair[1 - n], by=alice))
    assert sum(isinstance(result, Conflict) for result in results) == 1


def test_a_cycle_of_managers_is_refused_however_it_would_close(bench, alice, work):
    top, child = chain(bench, alice, 2)
    bench.works.set_manager(work, child, by=alice)
    for manager in (top, child, work):
        with pytest.raises(Conflict, match="cycle"):
            bench.works.set_manager(top, manager, by=alice)
    with pytest.raises(Conflict, match="cycle"):
        bench.works.update(top, parent=work, by=alice)
    assert bench.works.manager(top) is None


def test_the_depth_limit_counts_the_subtree_that_moves(bench, alice):
    deep, (top, _) = chain(bench, alice, limits.WORK_DEPTH), chain(bench, alice, 2)
    with pytest.raises(Invalid, match="32 deep"):
        bench.works.create("One more", parent=deep[-1], by=alice)
    with pytest.raises(Invalid, match="32 deep"):
        bench.works.update(top, parent=deep[-2], by=alice)
    assert bench.works.update(top, parent=deep[-3], by=alice).parent == deep[-3]


def test_running_children_of_an_archived_parent_stay_listed(bench, alice, work):
    top, _ = chain(bench, alice, 2)
    for archived in (top, work):
        bench.works.update(archived, status="archived", by=alice)
    assert goals(bench.works.forest(status="running")) == {"0": {"1": {}}}


def test_an_archived_work_takes_nothing_new_until_reopened(bench, alice, work):
    archived = bench.works.update(work, outcome="dropped", reason="Not needed", by=alice)
    assert (archived.status, archived.outcome, archived.reason) == ("archived", "dropped", "Not needed")
    for attempt in (
        lambda: bench.works.create("Child", parent=work, by=alice),
        lambda: bench.works.tell(work, "Hello", by=alice),
        lambda: bench.worklets.open(work, "bash://", by=alice),
    ):
        with pytest.raises(Conflict, match="archived") as refusal:
            attempt()
        assert "--status running" in refusal.value.hint
    reopened = bench.works.update(work, status="running", by=alice)
    assert (reopened.archived_at, reopened.outcome, reopened.reason) == (None, None, "")


def test_a_viewer_counts_until_leaving_or_for_two_minutes():
    now = 0
    viewers = Presence(lambda: now)
    for user in ("bob", "alice", "carol"):
        viewers.touch("work", user)
    viewers.leave("work", "carol")
    assert (viewers.of("work"), viewers.of("other")) == (["alice", "bob"], [])
    now = 100
    viewers.touch("work", "bob")
    now = 121
    viewers.touch("other", "alice")
    assert viewers.current() == [("other", "alice"), ("work", "bob")]


def test_a_whole_goal_finds_its_work_however_many_others_contain_it(bench, alice):
    goals = [f"Fix login {number}" for number in range(110)]
    goals.insert(55, "Fix login")
    for goal in goals:
        bench.works.create(goal, by=alice)
    assert bench.works.get("fix login").goal == "Fix login"
