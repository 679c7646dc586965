from concurrent.futures import ThreadPoolExecutor

import pytest

from memorytalk.errors import Conflict, Forbidden, Unsafe
from tests.support import git, make_repository, wait_until
from tests.support.worktrees import commit, hook

# Each is fine alone.
CHECK = "if [ -e soup ] && [ -e stew ]; then echo two starters; exit 1; fi"


def test_a_result_is_kept_with_the_content_that_it_saw(bench, alice, shop):
    shop.set(check=CHECK)
    work = shop.work({"soup": ""})
    assert (bench.checker.run(work, by=alice).status, bench.delivery.progress(work).check_is_current) == (
        "passed",
        True,
    )
    (shop.path(work) / "stew").touch()
    assert not bench.delivery.progress(work).check_is_current


def test_an_agents_finish_is_refused_with_the_output_three_times(bench, alice, shop):
    shop.set(check=CHECK)
    work = shop.work({"soup": "", "stew": ""})
    for refusal in [*["> two starters"] * 3, "manager has been told"]:
        with pytest.raises(Conflict, match=refusal):
            shop.finish(work, by=shop.agent(work))
    assert [each.id for each in bench.attention.needed_from(alice).failing] == [work]
    (shop.path(work) / "stew").unlink()
    bench.checker.run(work, by=alice)
    assert shop.finish(work, by=shop.agent(work)).delivery == "not landed"


@pytest.mark.slow
def test_a_merge_checks_the_merged_result_and_an_override_is_recorded(bench, alice, shop):
    shop.set(check=CHECK, agents_merge=True)
    first, second = shop.work({"soup": ""}), shop.work({"stew": ""})
    assert bench.checker.run(second, by=alice).status == bench.delivery.merge(first, by=alice).check == "passed"
    before = git(shop.folder, "rev-parse", "main")
    for options in ({"by": alice}, {"by": shop.agent(second), "insist": True}):
        with pytest.raises(Unsafe, match="two starters"):
            bench.delivery.merge(second, **options)
    assert git(shop.folder, "rev-parse", "main") == before and "checks" not in git(shop.folder, "worktree", "list")
    assert bench.delivery.merge(second, insist=True, by=alice).check == "overridden"
    assert bench.delivery.progress(second).check.overridden_by == "alice"


@pytest.mark.slow
def test_an_agent_merges_its_children_but_not_into_the_base(bench, shop):
    parent = shop.work()
    child = shop.work({"soup": ""}, under=parent)
    for work, agent in ((child, child), (parent, parent)):
        with pytest.raises(Forbidden):
            bench.delivery.merge(work, by=shop.agent(agent))
    assert bench.delivery.merge(child, by=shop.agent(parent)).files == ["soup"]
    shop.set(agents_merge=True)
    assert bench.delivery.merge(parent, by=shop.agent(parent)).base_branch == "main"


def test_a_pass_that_an_ignored_file_earned_does_not_let_a_merge_through(bench, alice, shop):
    shop.set(check="test -e other.log")
    work = shop.work({"soup": "", "other.log": ""})
    assert bench.checker.run(work, by=alice).status == "passed"
    with pytest.raises(Unsafe, match="fails the check"):
        bench.delivery.merge(work, by=alice)


def test_what_a_hook_adds_to_the_commit_is_checked_too(bench, alice, shop):
    shop.set(check=CHECK)
    work, before = shop.work({"soup": ""}), git(shop.folder, "rev-parse", "main")
    hook(shop.folder, "pre-commit", "touch stew; git add stew")
    with pytest.raises(Unsafe, match="two starters"):
        bench.delivery.merge(work, by=alice)
    assert git(shop.folder, "rev-parse", "main") == before


def views(bench, alice, work):
    needs = bench.attention.needed_from(alice)
    notices = [notice for notice in bench.notices.current() if notice.event == "check"]
    return bench.works.get(work).stage, len(needs.failing), len(needs.to_land), len(notices)


@pytest.mark.slow
@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("remedy", ["work merge", "plain merge", "no check", "another check"])
def test_every_view_agrees_on_a_failure_and_on_its_end(bench, alice, shop, remedy, archived):
    shop.set(check=CHECK)
    work = shop.work({"soup": "", "stew": ""})
    bench.checker.run(work, by=alice)
    bench.worktree_setup.run(work, by=alice)
    if archived:
        shop.finish(work)
    bench.worktrees.refresh_all()
    assert views(bench, alice, work) == ("check_failed", 1, 0, 1)
    (shop.path(work) / "stew").unlink()
    if remedy == "work merge":
        bench.delivery.merge(work, by=alice)
    elif remedy == "plain merge":
        commit(shop.path(work), {"soup": ""})
        git(shop.folder, "merge", f"memory.talk/{work}")
    else:
        bench.projects.change(bench.projects.at(make_repository(shop.folder.with_name("bar"))), check=CHECK, by=alice)
        shop.set(check="" if remedy == "no check" else "true")
    bench.worktrees.refresh_all()
    assert views(bench, alice, work) == (("landed", 0, 0, 0) if "merge" in remedy else ("unlanded", 0, archived, 0))


def test_a_set_up_that_passes_does_not_hide_a_failed_check(bench, alice, shop):
    shop.set(check="false", setup="true")
    bench.checker.run(work := shop.work({"soup": ""}), by=alice)
    bench.worktree_setup.run(work, by=alice)
    assert bench.works.get(work).stage == "check_failed"


@pytest.mark.slow
@pytest.mark.parametrize("insist", [False, True])
def test_a_merge_that_is_cancelled_during_its_check_lands_nothing(bench, alice, shop, insist):
    shop.set(check="echo begun; sleep 600")
    work, before = shop.work({"soup": ""}), git(shop.folder, "rev-parse", "main")
    assert not bench.delivery.cancel_merge(work, by=alice)
    with ThreadPoolExecutor() as pool:
        merge = pool.submit(bench.delivery.merge, work, insist=insist, by=alice)
        wait_until(lambda: (run := bench.delivery.progress(work).check) and "\nbegun" in run.output)
        assert bench.delivery.cancel_merge(work, by=alice)
        with pytest.raises(Conflict, match="cancelled"):
            merge.result()
    assert (git(shop.folder, "rev-parse", "main"), bench.works.get(work).stage) == (before, "unlanded")


@pytest.mark.slow
def test_the_command_that_status_names_shows_the_failure(instance):
    api, clone = instance.start().client(), make_repository(instance.root / "shop")
    work = api.works.create("Add the soup").id
    api.worklets.attach(work, f"true://{clone}", worktree=True)
    instance.cli("project", "set", "shop", "--check", "echo too $((1 + 1))salty; false")
    api.delivery.check(work)
    command = instance.cli("status").splitlines()[1].split()[-3:]
    assert "too 2salty" in instance.cli(*command)
