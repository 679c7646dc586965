"""Capture a working folder's files as a git tree, without changing its index or its repository."""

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
from memorytalk.worklets.worktrees.leftovers import marked_files_on_disk, unstageable_changes


@dataclass(frozen=True)
class WorktreeSnapshot:
    """A snapshot holds a folder's HEAD, its files as a tree, and the changes that a tree cannot hold."""

    # Only this `Git` can read `tree`. Any objects that it writes are temporary too.
    git: Git
    head: str
    tree: str
    left_out: list[Leftover]


@contextmanager
def snapshot(folder: Path) -> Iterator[WorktreeSnapshot]:
    with with_temporary_objects(Git(folder)) as git:
        head = git.run("rev-parse", "--verify", "HEAD")
        with staged(git) as index:
            tree, left_out = index.run("write-tree"), unstageable_changes(index)
        yield WorktreeSnapshot(git, head, tree, left_out)


@contextmanager
def with_temporary_objects(git: Git) -> Iterator[Git]:
    """Yield a `Git` that reads the repository's objects, but writes new ones to a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        (info := Path(folder, "objects/info")).mkdir(parents=True)
        (info / "alternates").write_bytes(os.fsencode(git.own_path("objects")) + b"\n")
        settings = {
            "lfs.storage": f"{folder}/lfs",
            "core.looseCompression": "0",
            "pack.compression": "0",
            "core.bigFileThreshold": "8m",  # A patch treats any larger file as binary, and only names it.
            # Git would otherwise map a whole pack into memory to read a large file.
            "core.packedGitWindowSize": "8m",
            "core.packedGitLimit": "32m",
        }
        variables = {"GIT_OBJECT_DIRECTORY": str(info.parent), "GIT_LFS_SKIP_SMUDGE": "1"}
        yield git.without_hooks().with_settings(settings).with_variables(**variables)


@contextmanager
def temporary_index(git: Git) -> Iterator[Git]:
    """Yield a `Git` that uses an empty, temporary index."""
    with tempfile.TemporaryDirectory() as folder:
        # With a split index, git would write the shared half into the repository.
        yield git.with_settings({"core.splitIndex": "false"}).with_variables(GIT_INDEX_FILE=f"{folder}/index")


@contextmanager
def staged(git: Git) -> Iterator[Git]:
    """Yield a `Git` whose index is a copy with every change staged. An agent may be using the real index."""
    with temporary_index(git) as index:
        try:
            # Preserve the mtime, which git uses to decide whether the index's entries can be trusted.
            shutil.copy2(git.own_path("index"), index.variables["GIT_INDEX_FILE"])
        except FileNotFoundError:
            raise Conflict(
                Phrase("worktree.checkout_interrupted", "The checkout of {} was cut short.", git.folder),
                hint="Delete that folder, and open a worklet again.",
            ) from None
        if git.ask("config", "--bool", "core.sparseCheckout") == "true":
            # Before 2.36, git overlooks a file that was written outside the sparse checkout. Such a file has
            # the skip-worktree bit, which `git ls-files -v` shows as "S", so clear that bit.
            paths_on_disk = "".join(f"{path}\0" for path in marked_files_on_disk(index, "S"))
            index.run("update-index", "-z", "--no-skip-worktree", "--stdin", feed=paths_on_disk)
        paths = [".", *(f":(exclude,literal){path}" for path in _unintended_gitlinks(index))]
        index.run("add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul", feed="\0".join(paths))
        yield index


def _unintended_gitlinks(git: Git) -> Iterator[str]:
    """Yield the paths of nested repositories and of outdated submodules.

    `git add` would record each as a pointer to its current commit (a gitlink), which nobody intended.
    """
    yield from (path[:-1] for path in git.entries("ls-files", "--others", "--exclude-standard") if path.endswith("/"))
    for path, pointer in submodules.pointers(git).items():
        if submodules.is_checked_out(git.folder / path) and submodules.is_behind(git.folder / path, pointer):
            yield path
