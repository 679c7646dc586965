"""Notice commits, merges and fetches in the repositories on this machine."""

import os
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from memorytalk.base.background import Signal
from memorytalk.base.sql import Database
from memorytalk.errors import Conflict, PlatformFailure
from memorytalk.worklets.worktrees.layout import common_directory
from memorytalk.works.tables import clones, worktrees

_FOLDERS = sa.union(sa.select(clones.c.directory), sa.select(worktrees.c.repository))


class BranchWatcher:
    """A watcher fires `moved` when a branch may have moved, so that other jobs need not poll git.

    Git updates a ref by renaming a file, which changes its folder's mtime. The signal is only a hint: those jobs still
    ask git what happened, and also run periodically without it.
    """

    def __init__(self, db: Database) -> None:
        self._folders = db.memoized(lambda: db.rows(_FOLDERS), clones, worktrees)
        self._git_folders: dict[str, Path] = {}
        self._mtimes_by_folder: dict[str, list[int]] = {}
        self.moved = Signal()

    def poll(self) -> None:
        local_folders = [folder for (folder,) in self._folders() if folder.startswith("/")]
        cached = self._git_folders
        self._git_folders = {
            folder: cached[folder] if folder in cached else _git_folder(folder) for folder in local_folders
        }
        previous_mtimes = self._mtimes_by_folder
        self._mtimes_by_folder = {folder: _ref_mtimes(git) for folder, git in self._git_folders.items()}
        if self._mtimes_by_folder != previous_mtimes:
            self.moved.fire()


def _git_folder(folder: str) -> Path:
    with suppress(Conflict, PlatformFailure):
        return common_directory(Path(folder))
    return Path(folder, ".git")  # The repository may reappear later.


def _ref_mtimes(git_folder: Path) -> list[int]:
    """Return the mtime of each file and folder that holds refs."""
    places = [git_folder / name for name in ("HEAD", "config", "packed-refs", "reftable")]
    places += [Path(folder) for kind in ("heads", "remotes") for folder, *_ in os.walk(git_folder / "refs" / kind)]
    times = []
    for place in places:
        with suppress(OSError):
            times.append(place.stat().st_mtime_ns)
    return times
