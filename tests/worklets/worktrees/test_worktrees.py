import shutil

import pytest

from memorytalk.errors import Conflict, Invalid, NotFound, Unsafe
from tests.support import all_at_once, git, make_repository
from tests.support.worktrees import GOAL, branches, commit, state, write


def test_a_directory_that_cannot_have_a_worktree_is_refused_and_nothing_is_made(bench, work, repository, tmp_path):
    git(tmp_path, "init", "empty")
    git(repository, "switch", "--detach")
    causes = {tmp_path: "not in a git", tmp_path / "no": "not in a git", tmp_path / "empty": "no commit"}
    for directory, cause in (causes | {repository: "detached"}).items():
        with pytest.raises(Invalid, match=cause):
            bench.worktrees.check(directory)
        with pytest.raises(Invalid, match=cause):
            bench.worktrees.ensure(work, directory)
    assert not (bench.settings.home.path / "worktrees").exists()
    with pytest.raises(NotFound, match="no worktree"):
        bench.worktrees.diff(work)


def test_a_work_has_one_worktree_in_which_subfolders_match(bench, work, repository, tree, tmp_path):
    (repository / "空 folder").mkdir()
    assert bench.worktrees.ensure(work, repository / "空 folder").samefile(tree / "空 folder")
    assert (
        bench.worktrees.ensure(work, repository / "src") == bench.worktrees.ensure(work, tree / "src") == tree / "src"
    )
    assert branches(repository) == ["main", f"memory.talk/{work}"]
    with pytest.raises(Conflict, match="already has a worktree"):
        bench.worktrees.ensure(work, make_repository(tmp_path / "other"))


def test_a_worktree_deleted_by_hand_comes_back_from_its_branch(bench, work, repository, tree):
    commit(tree, {"new": "kept\n"})
    shutil.rmtree(tree)
    assert bench.worktrees.diff(work).files == ["new"]
    assert (bench.worktrees.ensure(work, repository) / "new").read_text() == "kept\n"


def test_a_diff_has_all_of_the_works_changes_none_of_the_bases_and_touches_nothing(bench, work, repository, tree):
    commit(tree, {"committed": "1\n"})
    write(tree, {"src/app.py": "two\n", "新 文件": "你好\n", ".env": "ignored\n"})
    (tree / "README").unlink()
    commit(repository, {"theirs": "1\n"})
    before = state(tree)
    diff = bench.worktrees.diff(work)
    assert diff.files == ["README", "committed", "src/app.py", "新 文件"]
    assert "-one\n+two\n" in diff.patch
    assert "+++ b/新 文件" in diff.patch
    assert state(tree) == before


def test_a_merge_lands_uncommitted_changes_as_the_user_beside_their_own_edits(bench, alice, work, repository, tree):
    write(tree, {"src/app.py": "two\n", "新 文件": "你好\n"})
    commit(repository, {"theirs": "1\n"})
    write(repository, {"README": "Mine, staged.\n", "theirs": "Mine.\n"})
    git(repository, "add", "README")
    edits = git(repository, "status", "--porcelain")
    merged = bench.delivery.merge(work, by=alice)
    assert (merged.commit, merged.files) == (git(repository, "rev-parse", "main"), ["src/app.py", "新 文件"])
    assert (repository / "src/app.py").read_text() == "two\n"
    assert (git(repository, "status", "--porcelain"), git(tree, "status", "--porcelain")) == (edits, "")
    assert git(tree, "log", "-1", "--format=%an %ae %s") == f"alice alice@example.com {GOAL}"
    assert bench.delivery.merge(work, by=alice).commit is None


def test_a_conflict_names_its_files_and_changes_neither_side_until_resolved(bench, alice, work, repository, tree):
    write(tree, {"src/app.py": "ours\n", "fine": "1\n"})
    commit(repository, {"src/app.py": "theirs\n"})
    before = state(repository, tree)
    with pytest.raises(Conflict, match=r"with main in src/app\.py\. "):
        bench.delivery.merge(work, by=alice)
    assert state(repository, tree) == before

    git(tree, "commit", "-am", "Ours")
    git(tree, "merge", "main", check=False)
    with pytest.raises(Conflict, match="middle of a merge"):
        bench.delivery.merge(work, by=alice)
    commit(tree, {"src/app.py": "both\n"})
    assert bench.delivery.merge(work, by=alice).files == ["fine", "src/app.py"]


@pytest.mark.slow
@pytest.mark.parametrize("file", ["README", "untracked", ".env"])
def test_a_merge_never_overwrites_the_users_uncommitted_file(bench, alice, work, repository, tree, file):
    git(repository, "config", "merge.autoStash", "true")
    commit(tree, {file: "The work's.\n", "another": "1\n"})
    write(repository, {file: "Mine.\n"})
    before = state(repository, tree)
    with pytest.raises(Conflict, match=file):
        bench.delivery.merge(work, insist=True, by=alice)
    assert state(repository, tree) == before


def test_a_merge_reaches_a_base_branch_that_is_not_checked_out(bench, alice, work, repository, tree):
    commit(repository, {"theirs": "1\n"})
    git(repository, "switch", "-c", "elsewhere")
    write(tree, {"new": "landed\n"})
    bench.delivery.merge(work, by=alice)
    assert git(repository, "show", "main:new") == "landed"
    assert not (repository / "new").exists()


def test_a_base_branch_that_is_being_rebased_is_left_alone(bench, alice, work, repository, tree):
    git(repository, "rebase", "--exec", "false", "HEAD~", check=False)
    write(tree, {"new": "1\n"})
    before = state(repository, tree)
    with pytest.raises(Conflict, match="main"):
        bench.delivery.merge(work, by=alice)
    assert state(repository, tree) == before


@pytest.mark.slow
def test_merges_at_once_all_land(bench, alice, repository):
    works = [bench.works.create("Part", by=alice).id for _ in range(4)]
    for work in works:
        write(bench.worktrees.ensure(work, repository), {work: "1\n"})
    all_at_once(4, lambda n: bench.delivery.merge(works[n], by=alice))
    assert {path.name for path in repository.glob("work_*")} == set(works)


@pytest.mark.slow
def test_a_child_merges_into_its_parents_branch_or_once_that_is_gone_into_its_base(
    bench, alice, work, repository, tree
):
    commit(tree, {"parent": "1\n"})
    child = bench.works.create("Child", parent=work, by=alice).id
    child_tree = bench.worktrees.ensure(child, tree)
    write(child_tree, {"early": "1\n"})
    assert bench.delivery.merge(child, by=alice).files == ["early"]
    assert ((tree / "early").exists(), (repository / "early").exists()) == (True, False)

    bench.delivery.merge(work, by=alice)
    bench.work_actions.update(work, outcome="done", by=alice)
    write(child_tree, {"late": "1\n"})
    merged = bench.delivery.merge(child, by=alice)
    assert (merged.base_branch, merged.files) == ("main", ["late"])


def test_the_cli_prints_a_patch_that_applies_and_then_merges_it(instance, repository, tmp_path):
    with instance.workbench() as bench:
        work = bench.works.create(GOAL, by=bench.accounts.owner(None)).id
        write(bench.worktrees.ensure(work, repository), {"src/app.py": "二\n"})
    (tmp_path / "patch").write_text(instance.start().cli("work", "diff", work))
    git(repository, "apply", "--check", tmp_path / "patch")
    assert "Merged into main" in instance.cli("work", "merge", work)
    assert (repository / "src/app.py").read_text() == "二\n"


@pytest.mark.slow
def test_the_cli_insists_and_says_why_a_worktree_stays(instance, repository):
    with instance.workbench() as bench:
        work = bench.works.create(GOAL, by=bench.accounts.owner(None)).id
        write(bench.worktrees.ensure(work, repository), {"id_rsa": "1\n", ".env": "The only copy.\n"})
    with pytest.raises(Unsafe, match="id_rsa"):
        instance.start().client().works.merge(work)
    assert "Merged into main" in instance.cli("work", "merge", work, "--insist")
    assert "ignored files that the clone lacks: .env" in instance.cli("work", "set", work, "--outcome", "done")
