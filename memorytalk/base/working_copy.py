"""Compute the version of a file or folder in a project's repository, committed or not.

A card, which is a statement that the team has agreed on, can be anchored to files or folders. The card becomes stale
when the version of an anchor changes. A version is a shortened hash. Nothing is written to the repository.
"""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.git import Git
from memorytalk.base.values.sources import Tip
from memorytalk.errors import MemoryTalkError

ABSENT = "absent"
_VERSION_DIGITS = 12


@dataclass(frozen=True, kw_only=True)
class ReportedCopy:
    """A reported copy has the versions of some files, as a `WorkingCopy` on another machine computed them."""

    folder: str
    # The latest commit of the default branch.
    commit: str | None
    tip: Tip | None = None
    # Each file's version in that commit.
    versions: dict[str, str]
    # The versions of the files in its working folder.
    edited: dict[str, list[str]]

    def committed(self, path: str) -> str:
        """Return a path's committed version, or "" if the report does not cover it."""
        return self.versions.get(path, "")

    def as_edited(self, path: str) -> set[str]:
        return set(self.edited.get(path, ()))


class _TreeEntry(NamedTuple):
    mode: str
    type: str
    id: str


class WorkingCopy:
    """A working copy is a clone or a worktree at one commit: by default, the one checked out when it was opened."""

    def __init__(self, folder: Path, *, is_bare: bool, commit: str | None = None) -> None:
        self.folder, self._git = folder, Git(folder)
        checked_out = self._git.commit_at("HEAD")
        self.commit = commit or checked_out
        self._has_working_files = not is_bare and self.commit == checked_out

    @classmethod
    def open(cls, directory: str | Path, *, upwards: bool = False, commit: str | None = None) -> Self | None:
        """Open the repository at a directory, or with `upwards` the one that contains it.

        Return None if there is none.
        """
        if not os.path.isdir(directory):  # noqa: PTH112 (`Path` raises on a name that is too long)
            return None
        try:
            git = Git(Path(directory))
            is_bare = git.run("rev-parse", "--is-bare-repository") == "true"
            top = Path(git.run("rev-parse", "--absolute-git-dir" if is_bare else "--show-toplevel"))
            return cls(top, is_bare=is_bare, commit=commit) if upwards or top == Path(directory).resolve() else None
        except MemoryTalkError:
            return None

    def report(self, files: list[str]) -> ReportedCopy:
        """Compute the versions of some files, for a server on another machine.

        The committed versions come from the default branch as it was pushed, where possible, so that unpushed commits
        do not make the team's cards stale.
        """
        branch = DefaultBranch(self.folder, pushed_only=True)
        branch = branch if branch.commit else DefaultBranch(self.folder)
        # Only the committed versions are wanted from this copy, so it is opened as if it had no working files.
        default_branch_copy = WorkingCopy(self.folder, is_bare=True, commit=branch.commit)
        edited = {file: sorted(self.as_edited(file)) for file in files}
        return ReportedCopy(
            folder=str(self.folder),
            commit=branch.commit,
            tip=branch.tip if branch.commit else None,
            versions={file: default_branch_copy.committed(file) for file in files},
            edited=edited,
        )

    def committed(self, path: str) -> str:
        """Return the version of a file or folder in the commit, or `ABSENT`."""
        entry = self._entries.get(path)
        return entry.id[:_VERSION_DIGITS] if entry else _folder_version(self._under(path))

    def as_edited(self, path: str) -> set[str]:
        """Return the versions that a path may have once its edits are committed.

        The set is empty if git will have nothing at the path.
        """
        entry, tracked = self._entries.get(path), self._under(path)
        is_submodule = entry is not None and entry.type == "commit"
        if not self._has_working_files or is_submodule:
            return {self.committed(path)} - {ABSENT}
        if not (entry or tracked) and self._is_ignored(path):
            return set()
        if blob := self._blob_id(path):
            return {blob[:_VERSION_DIGITS]}
        if not os.path.isdir(self.folder / path):  # noqa: PTH112
            return set()
        untracked: dict[str, str | None] = {}
        for code, file in self._git.status("--", f":(literal){path}/"):
            (untracked if code == "??" else tracked)[file] = self._blob_id(file)
        # The untracked files may or may not be committed, so return the version for each case.
        return {_folder_version(tracked), _folder_version(tracked | untracked)} - {ABSENT}

    @cached_property
    def _entries(self) -> dict[str, _TreeEntry]:
        """Map each committed path to its mode, object type and id."""
        if not self.commit:
            return {}
        listed = (entry.partition("\t") for entry in self._git.entries("ls-tree", "-r", self.commit))
        return {path: _TreeEntry(*about.split()) for about, _, path in listed}

    def _is_ignored(self, path: str) -> bool:
        return self._git.attempt("check-ignore", "--quiet", "--no-index", "--", path).returncode == 0

    def _under(self, folder: str) -> dict[str, str | None]:
        return {path: entry.id for path, entry in self._entries.items() if path.startswith(f"{folder}/")}

    def _blob_id(self, path: str) -> str | None:
        file = self.folder / path
        try:
            if Path(os.path.realpath(file.parent)) != file.parent:  # Git does not follow links, so neither do we.
                return None
            if file.is_symlink():
                return self._git.run("hash-object", "--stdin", feed=str(file.readlink()))
            return self._git.run("hash-object", "--", path) if file.is_file() else None
        except (OSError, MemoryTalkError):
            return None


Copy = WorkingCopy | ReportedCopy


def _folder_version(blobs: Mapping[str, str | None]) -> str:
    """Hash a folder's files. Git's tree id would not do, because an edited folder has none until it is written."""
    listing = "\0".join(f"{blob} {file}" for file, blob in sorted(blobs.items()) if blob)
    return hashlib.sha256(os.fsencode(listing)).hexdigest()[:_VERSION_DIGITS] if listing else ABSENT
