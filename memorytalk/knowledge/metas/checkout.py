"""Update the metas' working folder, which people and agents browse and edit, to match the `stack` branch.

The metas are the team's knowledge, stored in git, and `stack` is their main branch. A hand edit is a change that
someone made directly in the folder. It is never overwritten while it is uncommitted.
"""

import logging
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import pygit2

from memorytalk.base.files import write_atomically
from memorytalk.base.phrases import Phrase
from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.paths import prefixes
from memorytalk.knowledge.metas.repository import STACK, Repository
from memorytalk.knowledge.metas.snapshot import FileChange, Snapshot

log = logging.getLogger(__name__)


class Checkout:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.folder = repository.folder.resolve()
        # These files have the id of the commit that the folder, and git's index, were last updated to.
        self._cursor_file = Path(repository.git.path) / "memorytalk-checkout"
        self._indexed_file = Path(repository.git.path) / "memorytalk-indexed"
        self._index_lock = threading.Lock()
        self._checked_out: pygit2.Oid | None = None
        with suppress(OSError, ValueError, KeyError):
            self._checked_out = repository.snapshot(pygit2.Oid(hex=self._cursor_file.read_text())).commit

    def follow(self, taken: Mapping[str, bytes | None] | None = None) -> None:
        """Write the files that have changed since the last call, except those that were edited by hand.

        `taken` maps each hand-edited file that was just committed to the content that was read from it. Such a file may
        be overwritten if it still has that content.
        """
        with self._repository.writer:
            head = self._repository.head
            if (self._checked_out == head.commit and not taken) or not self._on_stack():
                return
            before = self._repository.snapshot(self._checked_out) if self._checked_out else None
            changes = self._changes(before, head)
            expected_on_disk = {change.file: before.read(change.file) if before else None for change in changes}
            expected_on_disk |= taken or {}
            try:
                # Remove files first, because on macOS a name that changes only in case is the same file.
                for file in sorted(expected_on_disk, key=lambda file: head.id_of(file) is not None):
                    if self._has_content(file, expected_on_disk[file]):
                        self._put(file, head.read(file))
                _save_commit_id(self._cursor_file, head.commit)
                self._checked_out = head.commit
            except OSError:
                # The commit has succeeded regardless, and the next call tries again.
                log.exception("Could not update the checked-out folder")

    def refuse_to_overwrite(self, base: Snapshot, files: Mapping[str, bytes | None]) -> None:
        """Raise if committing these files would conflict with an uncommitted hand edit."""
        if not self._on_stack():
            return
        for file, data in files.items():
            if not self._has_content(file, base.read(file)) and not self._has_content(file, data):
                raise Conflict(
                    Phrase("hand_edit.uncommitted", "{!r} has a hand edit that is not committed.", file),
                    hint=f"Save it with `memory.talk meta commit`, or undo it in {self.folder}.",
                )

    def read(self, file: str) -> bytes | None:
        path = self.folder / file
        return path.read_bytes() if path.is_file() and not self.is_link(file) else None

    def is_link(self, file: str) -> bool:
        return any(os.path.islink(f"{self.folder}/{step}") for step in prefixes(file))  # noqa: PTH114 (twice as quick)

    def edited_files(self) -> Iterable[str]:
        """List the files that were edited by hand. This examines every file, so ordinary writes do not call it."""
        if not self._on_stack():
            raise Conflict(
                Phrase(
                    "hand_edit.wrong_branch",
                    "The checked-out folder is not on branch `stack`, so its files are not hand edits.",
                ),
                hint=f"Run `git switch stack` in {self.folder}.",
            )
        self.follow()
        with self._index_lock:
            self._write_git_index()
            return sorted(self._repository.git.status(untracked_files="all"))

    def refresh_git_index(self) -> None:
        """Update git's index, so that `git status` is right.

        This is slow with many files, so run it in the background.
        """
        with self._index_lock:
            if self._on_stack() and not self._is_indexed():
                self._write_git_index()

    def _changes(self, before: Snapshot | None, head: Snapshot) -> Sequence[FileChange]:
        """Return the changed files. For a single commit, use the cache that the repository's other readers share."""
        parents = self._repository.git[head.commit].peel(pygit2.Commit).parent_ids
        if before and parents[:1] == [before.commit]:
            return self._repository.describe(head.commit).changes
        return head.changes_since(before)

    def _is_indexed(self) -> bool:
        with suppress(OSError):
            is_index_untouched = (
                self._indexed_file.with_name("index").stat().st_mtime <= self._indexed_file.stat().st_mtime
            )
            return is_index_untouched and self._indexed_file.read_bytes() == str(self._repository.head.commit).encode()
        return False

    def _on_stack(self) -> bool:
        """Return whether `stack` is checked out.

        If someone has switched to another branch, the folder is left alone.
        """
        return self._repository.git.references["HEAD"].target == STACK

    def _write_git_index(self) -> None:
        index, head = self._repository.git.index, self._repository.head
        index.read_tree(head.tree)
        with suppress(OSError, pygit2.GitError):  # Someone's `git status` holds the lock; the next refresh will do.
            index.write()
            _save_commit_id(self._indexed_file, head.commit)

    def _has_content(self, file: str, data: bytes | None) -> bool:
        """Return whether the file on disk has exactly this content or, for None, is absent."""
        if self.is_link(file):
            return False
        path = self.folder / file
        if not path.is_file():
            return data is None
        # On macOS, a new name may open the old file whose name differs only in case.
        if data is None:
            return not self._exists_with_exact_case(path)
        return path.stat().st_size == len(data) and path.read_bytes() == data

    def _exists_with_exact_case(self, path: Path) -> bool:
        steps = [path, *path.parents][: len(path.relative_to(self.folder).parts)]
        return all(step in step.parent.iterdir() for step in steps)

    def _put(self, file: str, data: bytes | None) -> None:
        path = self.folder / file
        if data is not None:
            with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):  # A hand-made file is in the way.
                write_atomically(path, data, mode=0o644, durable=False)
            return
        if path.is_file():
            path.unlink()
        with suppress(OSError):  # Remove the emptied folders. `rmdir` raises at the first that is not empty.
            for parent in path.parents[: file.count("/")]:
                parent.rmdir()


def _save_commit_id(file: Path, commit: pygit2.Oid) -> None:
    """Overwrite a file with a commit id.

    It is written in place, because all ids have the same length and replacing a file makes ext4 start a flush.
    """
    with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as opened:
        opened.write(str(commit).encode())
