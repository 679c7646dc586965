"""A work has landed when its own change is on its base, however it got there."""

import shutil
from datetime import UTC, datetime

import pytest

from memorytalk.errors import Conflict, Unsafe
from memorytalk.worklets.worktrees.shared_checkout import SharedCheckout
from memorytalk.works.tables import landings, work_commits, worktrees
from tests.support import git
from tests.support.worktrees import commit, write

LONG_AGO = "2000-01-01T00:00:00Z"


def stage(shop, work):
    shop.bench.worktrees.refresh_all()
    return shop.bench.works.get(work).stage


def squash(shop, work):
    git(shop.folder, "merge", "--squash", f"memory.talk/{work}")
    git(shop.folder, "commit", "-m", "Squashed")


def pull_request(shop, work):
    """The forge squashes it, and the clone only fetches."""
    squash(shop, work)
    git(shop.folder, "push")
    git(shop.folder, "reset", "--hard", "HEAD^")


WAYS = {
    "work merge": lambda shop, work: shop.bench.delivery.merge(work, by=shop.by),
    "fast-forward": lambda shop, work: git(shop.folder, "merge", f"memory.talk/{work}"),
    "merge": lambda shop, work: git(shop.folder, "merge", "--no-ff", "--no-edit", f"memory.talk/{work}"),
    "squash": squash,
    "pull request": pull_request,
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "commands",
    [
        ["merge main"],
        ["rebase main"],
        ["cherry-pick main"],
        ["stash -u", "merge main"],
        ["add .", "commit -m Soup", "reset --hard main"],
        ["add .", "commit -m Soup", "revert --no-edit HEAD", "merge --no-edit main"],
    ],
    ids=" and ".join,
)
def test_a_work_that_holds_only_the_bases_changes_has_not_landed(shop, commands):
    work = shop.work({"soup": "1\n"} if len(commands) > 1 else {})
    shop.commit({"theirs": "1\n"})
    shop.commit({"more": "1\n"})
    for command in commands:
        stage(shop, work)
        git(shop.path(work), *command.split())
    assert (stage(shop, work), shop.finish(work).delivery) == (None, "")


@pytest.mark.slow
@pytest.mark.parametrize("rebases", [False, True])
def test_a_dependencys_change_is_not_the_works_own(bench, alice, shop, rebases):
    shop.finish(first := shop.work({"soup": "1\n"}))
    second = shop.work(after=[first])
    shop.commit({"theirs": "1\n"})
    if rebases:
        git(shop.path(second), "rebase", "main")
    assert stage(shop, second) is None
    shop.finish(second)
    assert bench.worktree_setup.builds_on_others(
        bench.work_actions.create("Third", after=[second], by=alice).id, shop.folder
    )
    bench.delivery.merge(first, by=alice)
    assert (stage(shop, first), stage(shop, second)) == ("landed", None)


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_its_files_are_known_however_it_landed_even_after_git_has_pruned_its_commits(bench, shop, way):
    work = shop.work()
    commit(shop.path(work), {"draft": "1\n"})
    git(shop.path(work), "reset", "--hard", "HEAD^")
    commit(shop.path(work), {"soup": "1\n"})
    commit(shop.path(work), {"wine": "1\n"})
    WAYS[way](shop, work)
    assert (shop.finish(work).stage, shop.path(work).exists()) == ("landed", False)
    git(shop.folder, "reflog", "expire", "--expire=now", "--all")
    git(shop.folder, "gc", "--prune=now")
    assert stage(shop, work) == "landed"
    changes = bench.worktrees.changes_since(work, LONG_AGO)
    assert (changes.files, len(changes.commits), changes.landed) == (["soup", "wine"], 2, True)
    assert bench.worktrees.changes_since(work, f"{datetime.now(UTC).year + 1}-01-01T00:00:00Z").files == []


@pytest.mark.slow
@pytest.mark.parametrize("way", ["work merge", "squash"])
@pytest.mark.parametrize("archived", [False, True])
def test_a_revert_unlands_it_but_later_edits_and_renames_do_not(bench, alice, shop, way, archived):
    work = shop.work()
    commit(shop.path(work), {"menu": "soup\n"})
    WAYS[way](shop, work)
    if archived:
        shop.finish(work)
    for expected in ("reverted", "landed"):
        git(shop.folder, "revert", "--no-edit", "--mainline=1", "HEAD")
        assert stage(shop, work) == expected
        assert bench.attention.needed_from(alice).to_land == []
    shop.commit({"menu": "stew\n"})
    assert stage(shop, work) == "landed"
    shop.commit({"menu": "soup\n"})
    git(shop.folder, "mv", "menu", "carte")
    git(shop.folder, "commit", "-m", "Rename")
    assert stage(shop, work) == "landed"


@pytest.mark.slow
def test_merging_a_reverted_change_again_says_why_nothing_happens(bench, alice, shop):
    work = shop.work()
    for name in ("soup", "wine"):
        commit(shop.path(work), {name: "1\n"})
    bench.delivery.merge(work, by=alice)
    git(shop.folder, "revert", "--no-edit", "HEAD^2^")
    with pytest.raises(Conflict, match="main has since reverted it"):
        bench.delivery.merge(work, by=alice)


@pytest.mark.slow
def test_a_merge_that_was_reset_away_is_not_landed_and_can_be_made_again(bench, alice, shop):
    work = shop.work({"soup": "1\n"})
    for is_archived, expected in ((False, "unlanded"), (True, "reverted")):
        assert bench.delivery.merge(work, by=alice).files == ["soup"]
        if is_archived:
            shop.finish(work)
        git(shop.folder, "reset", "--hard", "HEAD^")
        assert stage(shop, work) == expected


@pytest.mark.slow
def test_a_squash_whose_conflict_was_resolved_by_keeping_both_has_landed(shop):
    shop.commit({"news": "old\n"})
    commit(shop.path(work := shop.work()), {"news": "old\nsoup\n"})
    shop.commit({"news": "old\nwine\n"})
    assert stage(shop, work) == "unlanded"
    shop.commit({"news": "old\nwine\nsoup\n"})
    assert stage(shop, work) == "landed"


def test_uncommitted_edits_that_were_applied_to_the_base_have_landed(shop):
    work = shop.work({"soup": "1\n"})
    shop.commit({"soup": "1\n"})
    assert stage(shop, work) == "landed"
    write(shop.path(work), {"soup": "2\n"})
    assert stage(shop, work) == "unlanded"


@pytest.mark.slow
def test_commits_on_another_branch_of_the_worktree_have_not_landed(bench, alice, shop):
    bench.delivery.merge(work := shop.work({"soup": "1\n"}), by=alice)
    git(shop.path(work), "switch", "-c", "more")
    commit(shop.path(work), {"wine": "1\n"})
    assert stage(shop, work) == "unlanded"


@pytest.mark.slow
def test_a_childs_change_becomes_its_parents(bench, alice, shop):
    parent = shop.work()
    child = shop.work({"soup": "1\n"}, under=parent)
    assert (stage(shop, parent), stage(shop, child)) == (None, "unlanded")
    bench.delivery.merge(child, by=alice)
    assert (bench.works.get(parent).stage, shop.finish(child).stage) == ("unlanded", "landed")
    commit(shop.path(parent), {"soup": "2\n"})
    squash(shop, parent)
    shop.finish(parent)
    assert (stage(shop, parent), stage(shop, child)) == ("landed", "landed")


def test_what_an_earlier_release_stored_is_looked_at_again(bench, alice, shop):
    idle, merged, before = shop.work(), shop.work({"soup": "1\n"}), git(shop.folder, "rev-parse", "main")
    after = bench.delivery.merge(merged, by=alice).commit
    shop.finish(merged)
    git(shop.path(idle), "merge", "main")
    db = bench.works._db
    db.execute(work_commits.delete())
    db.execute(worktrees.update().values(changes="landed", surveyed=None))
    db.execute(landings.insert().values(work=merged, before=before, after=after))
    assert (stage(shop, idle), stage(shop, merged)) == (None, "landed")
    assert bench.worktrees.changes_since(merged, LONG_AGO).files == ["soup"]


@pytest.mark.slow
@pytest.mark.parametrize("since", ["nothing", "expired reflog", "rebase", "joined later"])
def test_what_a_rewritten_base_dropped_is_not_brought_back(bench, alice, shop, since):
    work = shop.work() if since == "joined later" else None
    shop.commit({"customers.csv": "Ada\n", "menu": "soup\n"})
    work = work or shop.work()
    git(tree := shop.path(work), "merge", "main")
    commit(tree, {"wine": "1\n"})
    if since == "rebase":
        git(shop.folder, "reset", "--hard", "HEAD^")
        shop.commit({"menu": "soup\n"})
        git(tree, "rebase", "main")
    else:
        git(shop.folder, "rm", "customers.csv")
        git(shop.folder, "commit", "--amend", "--no-edit")
    if since == "expired reflog":
        git(shop.folder, "reflog", "expire", "--expire=now", "--all")
    with pytest.raises(Unsafe, match="would bring back"):
        bench.pull_requests.push(work, by=alice)
    with pytest.raises(Unsafe, match=r"would bring back what it dropped in customers\.csv\. ") as refusal:
        bench.delivery.merge(work, by=alice)
    git(tree, *refusal.value.hint.split("`")[1].split()[1:])
    assert bench.delivery.merge(work, by=alice).files == ["wine"]


def test_a_file_that_was_cut_out_of_the_works_own_landed_commit_is_not_brought_back(bench, alice, shop):
    bench.delivery.merge(work := shop.work({"customers.csv": "Ada\n", "menu": "soup\n"}), by=alice)
    git(shop.folder, "rm", "customers.csv")
    git(shop.folder, "commit", "--amend", "--no-edit")
    with pytest.raises(Unsafe, match=r"customers\.csv"):
        bench.delivery.merge(work, by=alice)


def test_a_base_that_was_only_reworded_is_merged_into(bench, alice, shop):
    work = shop.work({"soup": "1\n"})
    git(shop.folder, "commit", "--amend", "-m", "In better words")
    assert bench.delivery.merge(work, by=alice).files == ["soup"]


def test_a_base_with_a_wholly_new_history_is_refused_with_the_cause(bench, alice, shop):
    work = shop.work({"soup": "1\n"})
    git(shop.folder, "reset", git(shop.folder, "commit-tree", "main^{tree}", "-m", "Afresh"))
    with pytest.raises(Conflict, match="shares no commit"):
        bench.delivery.merge(work, insist=True, by=alice)
    assert stage(shop, work) == "unlanded"


@pytest.mark.slow
@pytest.mark.parametrize("how", ["renamed", "seen elsewhere", "repaired by hand", "replaced by a clone"])
def test_a_worktree_is_repaired_after_its_repository_has_moved(bench, alice, shop, how):
    shop.set(check="test -e soup")
    tree = shop.path(work := shop.work({"soup": "1\n"}))
    moved = shop.folder.with_name("store") if how == "renamed" else shop.folder.parent / "deep/er/store"
    moved.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(shop.folder, moved)
    if how == "replaced by a clone":
        git(shop.folder.parent, "clone", shop.remote, shop.folder)
    elif how != "renamed":
        with pytest.raises(Conflict) as refusal:
            bench.delivery.merge(work, by=alice)
        assert "project learn" in refusal.value.hint
    if how == "repaired by hand":
        git(moved, "worktree", "repair")
    elif how != "renamed":
        bench.projects.at(moved)
    assert bench.delivery.merge(work, by=alice).check == "passed"
    assert ((moved / "soup").exists(), git(tree, "status", "--porcelain"), stage(shop, work)) == (True, "", "landed")


@pytest.mark.slow
def test_a_removed_worktree_can_be_made_again_after_its_repository_has_moved(bench, alice, shop):
    bench.delivery.merge(work := shop.work({"soup": "1\n"}), by=alice)
    shop.finish(work)
    bench.projects.at(shop.folder.rename(shop.folder.with_name("store")))
    bench.worktrees.restore(work)
    assert ((shop.path(work) / "soup").exists(), stage(shop, work)) == (True, "landed")


@pytest.mark.slow
def test_a_dependent_gets_a_change_that_has_landed_only_on_the_remote(bench, shop):
    commit(shop.path(first := shop.work()), {"soup": "1\n"})
    pull_request(shop, first)
    shop.finish(first)
    second = shop.work(after=[first])
    assert ((shop.path(second) / "soup").exists(), stage(shop, second)) == (True, None)
    assert bench.worktree_setup.builds_on_others(second, shop.folder)
    git(shop.folder, "pull")
    assert not bench.worktree_setup.builds_on_others(second, shop.folder)


def test_a_branch_in_a_shared_checkout_has_landed_once_it_is_squashed(shop):
    git(shop.folder, "switch", "-c", "soup")
    shop.commit({"soup": "1\n"})

    def has_landed():
        checkout = SharedCheckout(shop.folder, git(shop.folder, "rev-parse", "main"), LONG_AGO)
        return checkout.changes_to(["soup"], LONG_AGO).landed

    assert not has_landed()
    git(shop.folder, "branch", "-f", "main", git(shop.folder, "commit-tree", "soup^{tree}", "-p", "main", "-m", "Soup"))
    assert has_landed()
