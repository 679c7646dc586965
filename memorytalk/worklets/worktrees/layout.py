"""Find the folders, branches and hooks of a user's repository. Git has many layouts, so we always ask it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base.git import Git, branch_ref, require_usable_git, stderr_excerpt
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable
from memorytalk.errors import Conflict, Invalid

_RENAME = re.compile(r"^Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)$", re.MULTILINE)


@dataclass(frozen=True)
class Location:
    """A location says where a directory is within its repository."""

    # This is the main working folder, or the git directory if there is none or git cannot find it.
    repository: Path
    # This is the working folder that contains the directory. It may be a linked worktree.
    checkout: Path
    subfolder: Path


def locate(directory: Path) -> Location:
    require_usable_git()
    git = Git(directory)
    result = git.attempt("rev-parse", "--show-toplevel")
    if result.returncode:
        raise Invalid(
            Phrase(
                "worktree.not_in_repository",
                "{} is not in a git repository, so it cannot have a worktree ({}).",
                printable(str(directory)),
                printable(stderr_excerpt(result)),
            ),
            hint="Choose a directory in one, or leave out --worktree.",
        )
    checkout = Path(os.fsdecode(result.stdout).removesuffix("\n"))
    common_git_folder = common_directory(directory)
    # With --separate-git-dir, git can identify the main working folder only when it is run inside it.
    main_folders = (
        folder for folder in (checkout, common_git_folder.parent) if _is_main_folder(folder, common_git_folder)
    )
    return Location(next(main_folders, common_git_folder), checkout, Path(git.run("rev-parse", "--show-prefix")))


def common_directory(folder: Path) -> Path:
    """Return the git directory that all of a repository's worktrees share."""
    return Path(Git(folder).run("rev-parse", "--path-format=absolute", "--git-common-dir")).resolve()


def branch_to_start_from(directory: Path) -> str:
    git = Git(directory)
    if git.commit_at("HEAD") is None:
        raise Invalid(
            Phrase("worktree.no_commit", "{} has no commit to branch from.", directory),
            hint="Make a first commit there.",
        )
    if (branch := git.current_branch()) is None:
        raise Invalid(
            Phrase(
                "worktree.detached_head",
                "{} has a detached HEAD, so there would be no branch to merge into.",
                directory,
            ),
            hint="Check one out there with `git switch BRANCH`.",
        )
    return branch


def current_name(repository: Path, branch: str) -> str | None:
    """Return a branch's current name, following any renames, or None if it was deleted."""
    git = Git(repository)
    if git.commit_at(branch_ref(branch)):
        return branch
    log = git.run("log", "--walk-reflogs", "--branches", "--grep-reflog=^Branch: renamed ", "--format=%gs", "--")
    renames: dict[str, str] = dict(reversed(_RENAME.findall(log)))  # The latest rename is logged first, and must win.
    while branch in renames:
        branch = renames.pop(branch)
        if git.commit_at(branch_ref(branch)):
            return branch
    return None


def main_checkout(repository: Path) -> Path | None:
    result = Git(repository).attempt("rev-parse", "--show-toplevel")
    return None if result.returncode else Path(os.fsdecode(result.stdout).removesuffix("\n"))


def checkout_of(repository: Path, branch: str) -> Path | None:
    """Return the existing folder in which the branch is checked out, if there is one."""
    git = Git(repository)
    if git.current_branch() == branch and git.run("rev-parse", "--is-bare-repository") == "false":
        if main := main_checkout(repository):
            return main
        raise Conflict(
            Phrase(
                "worktree.unknown_checkout", "{} is checked out in a folder that {} does not name.", branch, repository
            ),
            hint="Open a worklet of this work in that folder, with --worktree. Then try again.",
        )
    folder = git.run("for-each-ref", "--format=%(worktreepath)", branch_ref(branch))
    return Path(folder) if folder and Path(folder).is_dir() else None


def is_being_rebased(repository: Path, branch: str) -> bool:
    common = common_directory(repository)
    head_name_files = [*common.glob("rebase-*/head-name"), *common.glob("worktrees/*/rebase-*/head-name")]
    return any(os.fsdecode(file.read_bytes()).strip() == branch_ref(branch) for file in head_name_files)


def hooks_folder(checkout: Path, repository: Path) -> Path:
    """Return the checkout's hooks folder, or else the repository's.

    Tools such as husky put hooks in an ignored folder of the clone, which a worktree lacks.
    """
    own = Git(checkout).own_path("hooks")
    return own if own.is_dir() else Git(repository).own_path("hooks")


def _is_main_folder(folder: Path, common: Path) -> bool:
    result = Git(folder).attempt("rev-parse", "--absolute-git-dir", "--show-toplevel")
    return os.fsdecode(result.stdout) == f"{common}\n{folder}\n"
