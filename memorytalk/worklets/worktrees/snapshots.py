"""A working folder's files as a git tree, while its index and the repository stay as they are."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.works import Leftover
from memorytalk.errors import Conflict
from memorytalk.worklets.worktrees import submodules
from memorytalk.worklets.worktrees.leftovers import beyond_git_add, present_despite_marks


@dataclass(frozen=True)
class WorktreeSnapshot:
    # It alone can read `tree`, and what it writes is thrown away too.
    git: Git
    head: str
    tree: str
    left_out: list[Leftover]


@contextmanager
def snapshot(folder: Path) -> Iterator[WorktreeSnapshot]:
    with throwing_away(Git(folder)) as git:
        head = git.run("rev-parse", "--verify", "HEAD")
        with staged(git) as index:
            tree, left_out = index.run("write-tree"), beyond_git_add(index)
        yield WorktreeSnapshot(git, head, tree, left_out)


@contextmanager
def throwing_away(git: Git) -> Iterator[Git]:
    """It reads the repository's objects, and writes new ones to a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        (info := Path(folder, "objects/info")).mkdir(parents=True)
        (info / "alternates").write_bytes(os.fsencode(git.own_path("objects")) + b"\n")
        settings = {
            "lfs.storage": f"{folder}/lfs",
            "core.looseCompression": "0",
            "pack.compression": "0",
            "core.bigFileThreshold": "8m",  # A patch only names a larger file.
            # Git would otherwise map a whole pack into memory to read a large file.
            "core.packedGitWindowSize": "8m",
            "core.packedGitLimit": "32m",
        }
        variables = {"GIT_OBJECT_DIRECTORY": str(info.parent), "GIT_LFS_SKIP_SMUDGE": "1"}
        yield git.without_hooks().with_settings(settings).with_variables(**variables)


@contextmanager
def spare_index(git: Git) -> Iterator[Git]:
    with tempfile.TemporaryDirectory() as folder:
        # Half of a split index would be written in the repository.
        yield git.with_settings({"core.splitIndex": "false"}).with_variables(GIT_INDEX_FILE=f"{folder}/index")


@contextmanager
def staged(git: Git) -> Iterator[Git]:
    """With every change added to a copy of the index, since an agent is using the real one."""
    with spare_index(git) as index:
        try:
            # Git judges the entries by the file's time, so keep that.
            shutil.copy2(git.own_path("index"), index.variables["GIT_INDEX_FILE"])
        except FileNotFoundError:
            raise Conflict(
                Phrase("worktree.checkout_interrupted", "The checkout of {} was cut short.", git.folder),
                hint="Delete that folder, and open a worklet again.",
            ) from None
        if git.ask("config", "--bool", "core.sparseCheckout") == "true":
            # Before 2.36, git overlooks a file that was written outside the sparse checkout.
            written = "".join(f"{path}\0" for path in present_despite_marks(index, "S"))
            index.run("update-index", "-z", "--no-skip-worktree", "--stdin", feed=written)
        paths = [".", *(f":(exclude,literal){path}" for path in _false_pointers(index))]
        index.run("add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul", feed="\0".join(paths))
        yield index


def _false_pointers(git: Git) -> Iterator[str]:
    """Folders that `git add` would record as a commit that nobody meant: nested repositories, and stale submodules."""
    yield from (path[:-1] for path in git.entries("ls-files", "--others", "--exclude-standard") if path.endswith("/"))
    for path, pointer in submodules.pointers(git).items():
        if submodules.is_checked_out(git.folder / path) and submodules.is_behind(git.folder / path, pointer):
            yield path
