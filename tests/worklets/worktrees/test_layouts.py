"""Repositories as people have them, and git when it is slow or old."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from memorytalk.base.git import OLDEST_GIT
from memorytalk.errors import Conflict, PlatformFailure
from tests.support import files_in, git, wait_until
from tests.support.worktrees import branches, commit, hook, write


def sparse(repository, tmp_path):
    git(repository, "sparse-checkout", "init", "--cone")
    git(repository, "sparse-checkout", "set", "src")
    return repository


def separate(repository, tmp_path):
    git(repository, "init", "--separate-git-dir", tmp_path / "elsewhere")
    return repository


def split_index(repository, tmp_path):
    git(repository, "config", "core.splitIndex", "true")
    return repository


def bare(repository, tmp_path):
    git(tmp_path, "clone", "--bare", repository, "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", tmp_path / "main", "main")
    return tmp_path / "main"


def sha256(repository, tmp_path):
    git(tmp_path, "init", "--object-format=sha256", "newer")
    commit(tmp_path / "newer", {"docs/old": "1\n"})
    return tmp_path / "newer"


@pytest.mark.parametrize("layout", [sparse, separate, split_index, bare, sha256])
def test_a_change_is_shown_merged_and_tidied_in_each_layout(bench, alice, work, repository, tmp_path, layout):
    commit(repository, {"docs/old": "1\n"})
    clone = layout(repository, tmp_path)
    tree = bench.worktrees.ensure(work, clone)
    write(tree, {"docs/new": "1\n", "src/new": "1\n"})
    commit(clone, {"theirs": "1\n"})
    assert bench.worktrees.diff(work).files == bench.delivery.merge(work, by=alice).files == ["docs/new", "src/new"]
    assert git(clone, "ls-tree", "-r", "--name-only", "main", "docs").split() == ["docs/new", "docs/old"]
    assert ((clone / "src/new").exists(), git(clone, "status", "--porcelain")) == (True, "")
    assert (bench.work_actions.update(work, outcome="done", by=alice).kept, tree.exists()) == (None, False)


def test_a_renamed_base_is_followed(bench, alice, work, repository, tree):
    git(repository, "branch", "--move", "trunk")
    git(repository, "branch", "--move", "stable")
    write(tree, {"new": "1\n"})
    assert bench.delivery.merge(work, by=alice).base_branch == "stable"
    assert (repository / "new").exists()


def test_a_checkout_that_a_filter_fails_leaves_nothing(bench, work, repository):
    commit(repository, {".gitattributes": "README filter=vault\n"})
    for name, value in {"smudge": "false", "clean": "cat", "required": "true"}.items():
        git(repository, "config", f"filter.vault.{name}", value)
    with pytest.raises(Conflict, match="vault"):
        bench.worktrees.ensure(work, repository)
    assert (branches(repository), len(git(repository, "worktree", "list").splitlines())) == (["main"], 1)


def test_looking_writes_nothing_to_the_repository(bench, alice, work, repository, library, tree):
    write(tree, {"untracked": "Large.\n", "README": "Edited.\n", "lib/README": "Edited.\n"})

    before = files_in(repository / ".git")
    bench.work_actions.update(work, outcome="dropped", by=alice)
    assert bench.worktrees.diff(work).files == ["README", "untracked"]
    assert files_in(repository / ".git") == before


def test_a_slow_checkout_holds_up_no_other_work(bench, alice, work, repository, tree, tmp_path):
    slow, gate = bench.works.create("Slow", by=alice).id, tmp_path / "gate"
    at = shlex.quote(str(gate))
    hook(repository, "post-checkout", f"touch {at}; while test -e {at}; do sleep 0.05; done")
    write(tree, {"new": "1\n"})
    with ThreadPoolExecutor() as pool:
        checkout = pool.submit(bench.worktrees.ensure, slow, repository)
        try:
            wait_until(gate.exists)
            assert pool.submit(bench.delivery.merge, work, by=alice).result(60).files == ["new"]
            assert pool.submit(bench.work_actions.update, work, outcome="done", by=alice).result(60).kept is None
            assert not checkout.done()
        finally:
            gate.unlink(missing_ok=True)


@pytest.mark.slow
def test_a_hook_that_hangs_is_ended(bench, alice, work, repository, tree, monkeypatch):
    monkeypatch.setattr("memorytalk.base.git.SECONDS", 3)
    hook(repository, "pre-commit", "sleep 600")
    write(tree, {"new": "1\n"})
    with pytest.raises(Conflict, match="`git commit` was ended after 3 seconds"):
        bench.delivery.merge(work, by=alice)
    hook(repository, "pre-commit", "true")
    assert bench.delivery.merge(work, by=alice).files == ["new"]


def test_a_git_older_than_the_oldest_is_named(bench, repository, tmp_path, monkeypatch, which_git):
    if which_git == "oldest":
        assert git(tmp_path, "version").startswith(f"git version {OLDEST_GIT}.")
    write(tmp_path, {"old/git": "#!/bin/sh\necho git version 2.9.5\n"})
    (tmp_path / "old/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "old"), prepend=os.pathsep)
    with pytest.raises(PlatformFailure, match=r"2\.9\.5, which is too old"):
        bench.worktrees.check(repository)
