import pytest

from memorytalk.errors import Conflict, Forbidden, Unsafe
from tests.support import git

# Each is fine alone.
CHECK = "if [ -e soup ] && [ -e stew ]; then echo two starters; exit 1; fi"


def test_a_result_is_kept_with_the_content_that_it_saw(bench, alice, shop):
    shop.set(check=CHECK)
    work = shop.work({"soup": ""})
    assert (bench.checking.run(work, by=alice).status, bench.delivering.progress(work).check_is_current) == (
        "passed",
        True,
    )
    (shop.path(work) / "stew").touch()
    assert not bench.delivering.progress(work).check_is_current


def test_an_agents_finish_is_refused_with_the_output_three_times(bench, alice, shop):
    shop.set(check=CHECK)
    work = shop.work({"soup": "", "stew": ""})
    for refusal in [*["> two starters"] * 3, "manager has been told"]:
        with pytest.raises(Conflict, match=refusal):
            shop.finish(work, by=shop.agent(work))
    assert [each.id for each in bench.attending.needed_from(alice).failing] == [work]
    (shop.path(work) / "stew").unlink()
    bench.checking.run(work, by=alice)
    assert shop.finish(work, by=shop.agent(work)).delivery == "not landed"


def test_a_merge_checks_the_merged_result_and_an_override_is_recorded(bench, alice, shop):
    shop.set(check=CHECK, agents_merge=True)
    first, second = shop.work({"soup": ""}), shop.work({"stew": ""})
    assert bench.checking.run(second, by=alice).status == bench.delivering.merge(first, by=alice).check == "passed"
    before = git(shop.folder, "rev-parse", "main")
    for options in ({"by": alice}, {"by": shop.agent(second), "insist": True}):
        with pytest.raises(Unsafe, match="two starters"):
            bench.delivering.merge(second, **options)
    assert git(shop.folder, "rev-parse", "main") == before and "checks" not in git(shop.folder, "worktree", "list")
    assert bench.delivering.merge(second, insist=True, by=alice).check == "overridden"
    assert bench.delivering.progress(second).check.overridden_by == "alice"


def test_an_agent_merges_its_children_but_not_into_the_base(bench, shop):
    parent = shop.work()
    child = shop.work({"soup": ""}, under=parent)
    for work, agent in ((child, child), (parent, parent)):
        with pytest.raises(Forbidden):
            bench.delivering.merge(work, by=shop.agent(agent))
    assert bench.delivering.merge(child, by=shop.agent(parent)).files == ["soup"]
    shop.set(agents_merge=True)
    assert bench.delivering.merge(parent, by=shop.agent(parent)).base_branch == "main"
