import shutil
from urllib.parse import quote

import pytest

from memorytalk.errors import Conflict
from memorytalk.worklets.worktrees.merger import MergeTerms
from memorytalk.worklets.worktrees.merges import WorktreeMerges
from memorytalk.worklets.worktrees.store import Worktrees
from tests.support import git, make_repository
from tests.support.worktrees import branches, commit, reasons, state, submodule, write

ONLY = "The only copy.\n"


def hidden_edit(tree):
    git(tree, "update-index", "--assume-unchanged", "README")
    write(tree, {"README": ONLY})


def detached(tree):
    git(tree, "switch", "--detach")
    commit(tree, {"README": ONLY})


def left_behind(tree):
    branch = git(tree, "branch", "--show-current")
    detached(tree)
    git(tree, "switch", branch)


def undone(tree):
    commit(tree, {"notes": ONLY})
    git(tree, "revert", "--no-edit", "HEAD")


def stashed_in_submodule(tree):
    write(tree, {"lib/README": ONLY})
    git(tree / "lib", "stash")


def written_in_empty_submodule(tree):
    submodule(tree, "deinit", "lib")
    write(tree, {"lib/notes": ONLY})


def committed_in_emptied_submodule(tree):
    git(tree / "lib", "switch", "-c", "mine")
    commit(tree / "lib", {"notes": ONLY})
    submodule(tree, "deinit", "--force", "lib")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda tree: write(tree, {"README": ONLY}), "uncommitted"),
        (lambda tree: write(tree, {"notes": ONLY}), "uncommitted"),
        (lambda tree: write(tree, {".env": ONLY}), "ignored"),
        (lambda tree: commit(tree, {"notes": ONLY}), "unmerged"),
        (undone, "unmerged"),
        (hidden_edit, "hidden"),
        (detached, "off_branch"),
        (left_behind, "commits"),
        (lambda tree: make_repository(tree / "web"), "repository"),
        (lambda tree: git(tree / "src", "init"), "repository"),
        (lambda tree: write(tree, {"lib/notes": ONLY}), "submodule"),
        (written_in_empty_submodule, "submodule"),
        (lambda tree: commit(tree / "lib", {"notes": ONLY}), "unpushed"),
        (stashed_in_submodule, "unpushed"),
        (committed_in_emptied_submodule, "unpushed"),
    ],
)
def test_archiving_keeps_a_worktree_with_an_only_copy_and_says_why(bench, alice, work, library, tree, change, kind):
    change(tree)
    before = state(tree)
    kept = bench.work_actions.update(work, outcome="dropped", by=alice).kept
    assert kind in reasons(kept)
    assert (state(tree), bench.worktrees.diff(work).kept) == (before, kept)


def test_submodules_are_checked_out_and_do_not_keep_a_worktree(bench, alice, work, repository, library, tree):
    assert git(tree / "lib", "remote", "get-url", "origin") == str(library)
    write(tree, {"new": (tree / "lib/README").read_text()})
    bench.delivery.merge(work, by=alice)
    assert bench.work_actions.update(work, outcome="done", by=alice).kept is None
    assert (tree.exists(), branches(repository), git(repository, "status", "--porcelain")) == (False, ["main"], "")


def test_a_squashed_change_and_a_copy_of_the_clones_file_do_not_keep_it(bench, alice, work, repository, tree):
    commit(repository, {"menu": "soup\n\n\n\n\ntea\n"})
    git(tree, "merge", "main")
    commit(tree, {"menu": "stew\n\n\n\n\ntea\n", "new": "1\n"})
    commit(repository, {"menu": "soup\n\n\n\n\ncoffee\n"})
    git(repository, "merge", "--squash", f"memory.talk/{work}")
    git(repository, "commit", "-m", "Squashed")
    for folder in (repository, tree):
        write(folder, {".env": "The same.\n"})
    assert bench.work_actions.update(work, outcome="done", by=alice).kept is None
    assert not tree.exists()


def test_a_copy_of_the_home_leaves_the_originals_worktree_alone(bench, alice, work, repository, tree, tmp_path):
    copy = Worktrees(bench.works._db, bench.works, tmp_path / "copy", "-copy")
    assert reasons(copy.remove_if_safe(work)) == {"other_home": []}
    write(tree, {"new": "1\n"})
    before = state(repository, tree)
    for use in (
        lambda: WorktreeMerges(bench.works, copy, bench.outbound.redacted).merge(work, MergeTerms(alice)),
        lambda: copy.ensure(work, repository),
        lambda: copy.restore(work),
    ):
        with pytest.raises(Conflict, match="another home"):
            use()
    assert state(repository, tree) == before


def test_a_merged_worktree_is_tidied_away_and_can_be_restored(bench, alice, work, repository, tree):
    write(tree, {"new": "landed\n", "src/__pycache__/app.pyc": "cache"})
    bench.work_actions.update(work, outcome="done", by=alice)
    bench.delivery.merge(work, by=alice)
    assert (tree.exists(), branches(repository), bench.worktrees.diff(work).patch) == (False, ["main"], "")
    bench.work_actions.update(work, status="running", by=alice)
    bench.worktrees.restore(work)
    assert (tree / "new").read_text() == "landed\n"


@pytest.mark.slow
def test_a_worktree_stays_while_another_work_runs_in_it_and_comes_back_for_that_work(bench, alice, work, tree):
    child = bench.works.create("Child", parent=work, by=alice).id
    bench.worklets.open(child, f"cat://{quote(str(tree))}/src", by=alice)
    bench.work_actions.update(work, outcome="done", by=alice)
    assert tree.exists()
    bench.work_actions.update(child, outcome="done", by=alice)
    assert not tree.exists()
    bench.worktrees.restore(child)
    assert (tree / "src/app.py").exists()


def test_a_work_whose_repository_has_gone_is_archived_with_its_files_kept(bench, alice, work, repository, tree):
    shutil.rmtree(repository)
    assert list(reasons(bench.work_actions.update(work, outcome="done", by=alice).kept)) == ["unknown"]
    bench.worktrees.restore(work)
    assert (tree / "README").exists()
    with pytest.raises(Conflict, match="git says"):
        bench.worktrees.diff(work)
