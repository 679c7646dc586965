"""Noticing commits, merges and fetches in the repositories on this machine."""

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
    """Fires `moved` when a branch may have moved, so that other jobs need not keep running git to find out.

    Git changes a ref by renaming a file, which changes the time of the folder that holds it. This is only a hint:
    those jobs still ask git what happened, and run now and then without it.
    """

    def __init__(self, db: Database) -> None:
        self._folders = db.memoized(lambda: db.rows(_FOLDERS), clones, worktrees)
        self._git_folders: dict[str, Path] = {}
        self._seen: dict[str, list[int]] = {}
        self.moved = Signal()

    def look(self) -> None:
        local = [folder for (folder,) in self._folders() if folder.startswith("/")]
        known = self._git_folders
        self._git_folders = {folder: known[folder] if folder in known else _git_folder(folder) for folder in local}
        before = self._seen
        self._seen = {folder: _times(git) for folder, git in self._git_folders.items()}
        if self._seen != before:
            self.moved.fire()


def _git_folder(folder: str) -> Path:
    with suppress(Conflict, PlatformFailure):
        return common_directory(Path(folder))
    return Path(folder, ".git")  # It may come back.


def _times(git_folder: Path) -> list[int]:
    """Return when each place that holds refs was last changed."""
    places = [git_folder / name for name in ("HEAD", "config", "packed-refs", "reftable")]
    places += [Path(folder) for kind in ("heads", "remotes") for folder, *_ in os.walk(git_folder / "refs" / kind)]
    times = []
    for place in places:
        with suppress(OSError):
            times.append(place.stat().st_mtime_ns)
    return times
