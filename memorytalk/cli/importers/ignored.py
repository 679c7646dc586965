"""Ask git which paths it ignores.

Reading `.gitignore` would not be enough: the rules are spread over several files and settings, and do not apply to
tracked files.
"""

import os
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.text import one_line, printable
from memorytalk.errors import Conflict

_SECONDS = 120


def is_repository(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.exists(folder / ".git/HEAD")  # noqa: PTH110, PTH113 (never raise)


def is_linked_worktree(folder: Path) -> bool:
    if not is_repository(folder):
        return False
    # Only a linked worktree has a git folder that differs from its repository's common one.
    return len(set(_git(folder, "rev-parse", "--git-dir", "--git-common-dir").stdout.splitlines())) > 1


def ignored(paths: Iterable[Path]) -> dict[Path, str]:
    """Return the paths that git ignores, each with a reason to show the user. The paths must be absolute.

    A path is also returned if git fails to answer for it. Git is run once per repository.
    """

    @cache
    def repository_at(folder: Path) -> Path | None:
        if is_repository(folder):
            return folder
        return None if folder == folder.parent else repository_at(folder.parent)

    paths_by_root: dict[Path, list[Path]] = {}
    for path in paths:
        if root := repository_at(path.parent):
            paths_by_root.setdefault(root, []).append(path)
    return {path: reason for root, inside in paths_by_root.items() for path, reason in _ask(root, inside).items()}


def _ask(root: Path, paths: list[Path]) -> dict[Path, str]:
    # Without the `./`, a name that starts with a colon would be read as git's pathspec magic, such as `:!name`.
    names = "".join(f"./{path.relative_to(root)}\0" for path in paths)
    result = _git(root, "check-ignore", "--stdin", "-z", feed=names)
    if result.returncode not in (0, 1):  # 0 means that some of the paths are ignored, and 1 that none is.
        cause = printable(one_line(os.fsdecode(result.stderr)))
        return dict.fromkeys(paths, f"Git cannot say whether it is ignored: {cause}")
    return {root / os.fsdecode(name): "Git ignores it." for name in result.stdout.split(b"\0") if name}


def _git(folder: Path, *arguments: str, feed: str = "") -> subprocess.CompletedProcess[bytes]:
    # Turn off the file system monitor, or git would run whatever program the repository's settings name for it.
    git = Git(folder, {"core.fsmonitor": "false"}, seconds=_SECONDS)
    try:
        return git.attempt(*arguments, feed=feed)
    except Conflict:  # `Git` raises this on a timeout.
        return subprocess.CompletedProcess(arguments, returncode=-1, stdout=b"", stderr=b"It took too long.")
