"""A restored or copied home stands beside its original, and both use one repository."""

import shutil
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from memorytalk.app.backup.restore import restore
from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Conflict
from tests.support import git, make_repository
from tests.support.instance import Instance
from tests.support.worktrees import commit

pytestmark = pytest.mark.slow


def contents(folder):
    files = (file for file in folder.rglob("*") if file.name != ".git" and (file.is_symlink() or file.is_file()))
    return {
        str(file.relative_to(folder)): file.readlink()
        if file.is_symlink()
        else (file.read_bytes(), file.stat().st_mode)
        for file in files
    }


@pytest.fixture
def original(instance, tmp_path):
    """Closed, with a work that has unmerged changes of each kind, and a child that branched from it."""
    shop = make_repository(tmp_path / "the shop")
    commit(shop, {".gitignore": ".env\n", "old.txt": "Old\n", "edited.txt": "One\n"})
    with instance.workbench() as bench:
        work = bench.works.create("Build", by=SYSTEM).id
        tree = Path(bench.worklets.open(work, f"cat://{shop}", worktree=True, by=SYSTEM).cwd)
        commit(tree, {"committed.txt": "Committed\n"})
        child = bench.works.create("Help", parent=work, by=SYSTEM).id
        (bench.worktrees.ensure(child, tree) / "help.txt").write_text("Help\n")
        (tree / "edited.txt").write_text("Two\n")
        (tree / "old.txt").unlink()
        (tree / "新.sh").write_text("The only copy\n")
        (tree / "新.sh").chmod(0o755)
        (tree / "link").symlink_to("edited.txt")
        (tree / ".env").write_text("DEBUG=1\n")
        backup = bench.backups.create(tmp_path / "team.tar", by=SYSTEM)
    return SimpleNamespace(shop=shop, work=work, child=child, tree=tree, files=contents(tree), backup=backup)


@pytest.fixture
def copy(tmp_path_factory):
    with closing(Instance(tmp_path_factory.mktemp("copy"))) as made:
        yield made


@pytest.mark.parametrize("cloned_anew", [False, True])
def test_unmerged_work_comes_back_from_the_archive(original, copy, tmp_path, cloned_anew):
    assert [".env" in warning for warning in original.backup.warnings] == [True]
    shutil.rmtree(original.tree)
    if cloned_anew:
        git(tmp_path, "clone", "--no-local", "--single-branch", original.shop.rename(tmp_path / "gone"), original.shop)
    restore(copy.settings, Path(original.backup.file))
    with copy.workbench() as bench:
        bench.backups.create(again := tmp_path / "again.tar", by=SYSTEM)
        tree = Path(bench.worklets.reenter(original.work, "w1", by=SYSTEM).cwd)
    assert b"The only copy" in again.read_bytes()
    assert tree.is_relative_to(copy.home)
    assert contents(tree) == {name: file for name, file in original.files.items() if name != ".env"}


def test_a_restored_home_leaves_its_originals_worktrees_and_branches_alone(original, copy):
    tip = git(original.tree, "rev-parse", "HEAD")
    restore(copy.settings, Path(original.backup.file))
    with copy.workbench() as bench:
        assert bench.delivery.merge(original.child, by=SYSTEM).files == ["help.txt"]
        assert "help.txt" in bench.delivery.merge(original.work, by=SYSTEM).files
        assert [
            bench.work_actions.update(work, outcome="done", by=SYSTEM).kept for work in (original.child, original.work)
        ] == [
            None,
            None,
        ]
    assert (contents(original.tree), git(original.tree, "rev-parse", "HEAD")) == (original.files, tip)


def test_a_copied_folder_does_not_work_in_its_originals_worktrees(original, instance, copy):
    shutil.copytree(instance.home, copy.home, symlinks=True, ignore=shutil.ignore_patterns("*.sock"))
    with copy.workbench() as bench:
        with pytest.raises(Conflict, match="another home"):
            bench.worklets.reenter(original.work, "w1", by=SYSTEM)
        with pytest.raises(Conflict, match="another home"):
            bench.worklets.open(original.child, f"cat://{original.tree}", by=SYSTEM)
        assert bench.work_actions.update(original.work, outcome="done", by=SYSTEM).kept.reasons[0].kind == "other_home"
        assert git(bench.metas.repository.folder, "config", "memorytalk.paused") == "true"
    assert contents(original.tree) == original.files


def test_a_moved_home_keeps_its_worktrees(original, instance, copy):
    shutil.copytree(instance.home, copy.home, symlinks=True, ignore=shutil.ignore_patterns("*.sock"))
    (instance.home / "home.json").unlink()
    shutil.rmtree(instance.home / "worktrees")
    with copy.workbench() as bench:
        assert contents(Path(bench.worklets.reenter(original.work, "w1", by=SYSTEM).cwd)) == original.files
        assert "新.sh" in bench.delivery.merge(original.work, by=SYSTEM).files


def test_a_restored_home_runs_no_prompt_that_lost_a_secret(bench, copy, tmp_path):
    first, parent = (bench.works.create(goal, by=SYSTEM).id for goal in ("First", "Parent"))
    prompt = "Run mysql -u root -pXk29vLq81z"
    child = bench.spawner.spawn(parent, "cat://", "Later", prompt=prompt, after=[first], by=SYSTEM).id
    bench.backups.create(archive := tmp_path / "team.tar", by=SYSTEM)
    assert b"Xk29vLq81z" not in archive.read_bytes()
    restore(copy.settings, archive)
    with copy.workbench() as restored:
        restored.work_actions.update(first, outcome="done", by=SYSTEM)
        for thread in restored.spawner.start_ready():
            thread.join()
        assert restored.worklets.all(child) == []
        assert "held a secret" in str(restored.inbox.items(parent, limit=10))
