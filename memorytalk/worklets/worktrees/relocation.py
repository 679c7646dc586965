"""Find a repository that has been moved, and repair the worktrees whose links to it broke."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.errors import Conflict
from memorytalk.worklets.worktrees.layout import common_directory, locate


def is_cut_off(repository: Path, folder: Path) -> bool:
    """Return whether the worktree has lost its repository. This runs no git command, so it is cheap to call often."""
    with suppress(OSError):
        link = os.fsdecode((folder / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\n")
        if not (folder / link).is_dir():
            return True
    return not repository.is_dir()


def reconnect(repository: Path, folder: Path, known_ref: str, clones: Iterable[Path]) -> Path | None:
    """Find the repository among `clones` or beside its old path, repair the worktree, and return the new path.

    The repository is recognized by containing `known_ref`. That is the worktree's branch or, if the branch has been
    removed, the last known tip of the branch that it merged into.
    """
    has_folder = (folder / ".git").is_file()
    with suppress(Conflict):
        if has_folder and common_directory(folder):  # Somebody has run `git worktree repair` already.
            return locate(folder).repository
    for candidate in dict.fromkeys([*clones, *_beside(repository)]):
        with suppress(Conflict):
            git = Git(candidate)
            if not (candidate.is_dir() and git.commit_at(known_ref)):
                continue
            if has_folder:
                # Another clone may have the same branch. Ours is the one that has it checked out in `folder`.
                if git.run("for-each-ref", "--format=%(worktreepath)", known_ref) != str(folder):
                    continue
                git.run("worktree", "repair", folder)
            # A bare repository with that commit may well be the remote instead.
            elif not (candidate / ".git").is_dir():
                continue
            return candidate
    return None


def _beside(repository: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(each.parents[1] for each in repository.parent.glob("*/.git/worktrees"))
    return []
