"""The version of a file or folder in a project's repository, committed or not. Nothing is written there."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

import pygit2
from pygit2.enums import FileStatus, RepositoryOpenFlag

ABSENT = "absent"
_DIGITS = 12


class WorkingCopy:
    """A clone or a worktree, at the commit that it was on when opened."""

    def __init__(self, git: pygit2.Repository) -> None:
        self._git = git
        self.folder = Path(git.workdir or git.path).resolve()
        self.commit = None if git.head_is_unborn else git.head.peel(pygit2.Commit)

    @classmethod
    def open(cls, directory: str | Path, *, upwards: bool = False) -> Self | None:
        """None if there is no repository to read, as when the directory is gone."""
        flags = RepositoryOpenFlag.DEFAULT if upwards else RepositoryOpenFlag.NO_SEARCH
        try:
            return cls(pygit2.Repository(str(directory), flags))
        except (pygit2.GitError, KeyError, ValueError, OSError):
            return None

    def committed(self, path: str) -> str:
        entry = self._entry(path)
        if isinstance(entry, pygit2.Tree):
            return _folder_version(dict(_files(entry, path)))
        return ABSENT if entry is None else str(entry.id)[:_DIGITS]

    def as_edited(self, path: str) -> set[str]:
        """What `committed` will say once the edits are committed. Empty if git will hold nothing there."""
        entry = self._entry(path)
        if self._git.is_bare or (entry is not None and entry.type_str == "commit"):  # The latter is a submodule.
            return {self.committed(path)} - {ABSENT}
        if entry is None and self._git.path_is_ignored(path):
            return set()
        if blob := self._blob_id(path):
            return {blob[:_DIGITS]}
        if not os.path.isdir(self.folder / path):  # noqa: PTH112 (`Path` raises on a name that is too long)
            return set()
        tracked = dict(_files(entry, path)) if isinstance(entry, pygit2.Tree) else {}
        untracked: dict[str, str | None] = {}
        for file, status in self._git.status().items():
            if file.startswith(f"{path}/"):
                (untracked if status == FileStatus.WT_NEW else tracked)[file] = self._blob_id(file)
        # Nobody has said yet whether the untracked files will be part of the commit.
        return {_folder_version(tracked), _folder_version(tracked | untracked)} - {ABSENT}

    def _entry(self, path: str) -> pygit2.Object | None:
        try:
            return None if self.commit is None else self.commit.tree[path]
        except (KeyError, ValueError):
            return None

    def _blob_id(self, path: str) -> str | None:
        file = self.folder / path
        try:
            if Path(os.path.realpath(file.parent)) != file.parent:  # Git does not follow links, so neither do we.
                return None
            if file.is_symlink():
                return str(pygit2.hash(os.fsencode(file.readlink())))
            return str(self._git.hashfile(str(file), as_path=path)) if file.is_file() else None
        except (OSError, pygit2.GitError):
            return None


def _files(tree: pygit2.Tree, at: str) -> Iterator[tuple[str, str | None]]:
    for entry in tree:
        if isinstance(entry, pygit2.Tree):
            yield from _files(entry, f"{at}/{entry.name}")
        else:
            yield f"{at}/{entry.name}", str(entry.id)


def _folder_version(blobs: Mapping[str, str | None]) -> str:
    """Not git's own id for the folder, which one with edits has only once it is written."""
    listing = "\0".join(f"{blob} {file}" for file, blob in sorted(blobs.items()) if blob)
    return hashlib.sha256(os.fsencode(listing)).hexdigest()[:_DIGITS] if listing else ABSENT
