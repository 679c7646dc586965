"""Tell whether a branch contains an edit or has undone it.

File contents are compared, because a squash or a rebase changes the commits.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from memorytalk.base.git import DiffEntry, Git
from memorytalk.base.limits import MB

# A larger file is not read, and is compared only by its blob id.
_TEXT_BYTES = 2 * MB
_TEXTS_CACHED = 16


class Comparer:
    """A comparer checks one file's edit against another version of that file, which may differ elsewhere too."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._text = lru_cache(_TEXTS_CACHED)(self._read)

    def is_made_in(self, edit: DiffEntry, blob: str) -> bool:
        """Return whether the version of the file in `blob` includes the edit."""
        if blob in (edit.old, edit.new):
            return blob == edit.new
        old, new, text = self._text(edit.old), self._text(edit.new), self._text(blob)
        if old is None or new is None or text is None or not (exists(blob) and exists(edit.new)):
            return False
        old_lines, new_lines, blob_lines = (Counter(each.splitlines()) for each in (old, new, text))
        # The blob must have every line that the edit adds, and must have lost every line that the edit removes.
        if any(blob_lines[line] < new_lines[line] for line in new_lines - old_lines):
            return False
        if any(blob_lines[line] >= old_lines[line] for line in old_lines - new_lines):
            return False
        # If the blob has the edit, merging the edit into it changes nothing. A union merge tolerates lines that were
        # added right beside the edit, as in a changelog.
        return self._merged(text, old, new, "--union") == text

    def is_undone_in(self, edit: DiffEntry, blob: str) -> bool:
        """Return whether `blob` has the edit reverted. Lines that were only reworded later do not count as reverted."""
        if blob in (edit.old, edit.new):
            return blob == edit.old
        old, new, text = self._text(edit.old), self._text(edit.new), self._text(blob)
        if old is None or new is None or text is None or not (exists(blob) and exists(edit.old)):
            return False
        return self._merged(text, new, old) == text

    def _read(self, blob: str) -> bytes | None:
        if not exists(blob):
            return b""
        # Git prints "<id> <type> <size>", or "<id> missing".
        facts = self._git.run("cat-file", "--batch-check", feed=f"{blob}\n").split()
        is_readable = facts[1] == "blob" and int(facts[2]) <= _TEXT_BYTES
        return self._git.output("cat-file", "blob", blob) if is_readable else None

    def _merged(self, ours: bytes, ancestor: bytes, theirs: bytes, *options: str) -> bytes | None:
        """Return the result of a three-way merge, or None if it conflicts or the files are binary."""
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, name) for name in ("ours", "ancestor", "theirs")]
            for file, text in zip(files, (ours, ancestor, theirs), strict=True):
                file.write_bytes(text)
            result = self._git.attempt("merge-file", "--stdout", *options, *files)
        return None if result.returncode else result.stdout


class BaseEdits:
    """Index the edits that a base branch's commits have made since another branch forked from the base."""

    def __init__(self, comparer: Comparer, changes: Iterable[DiffEntry]) -> None:
        self._comparer = comparer
        self._by_path: dict[str, list[DiffEntry]] = defaultdict(list)
        self._by_old_blob: dict[str, list[DiffEntry]] = defaultdict(list)
        for change in changes:
            self._by_path[change.path].append(change)
            if exists(change.old):
                self._by_old_blob[change.old].append(change)

    def has_exact_version(self, edit: DiffEntry) -> bool:
        """Return whether some commit left the file exactly as the edit does."""
        return any((each.mode, each.new) == (edit.mode, edit.new) for each in self._by_path[edit.path])

    def include(self, edit: DiffEntry) -> bool:
        """Return whether some commit made this edit, perhaps along with other changes to the file."""
        # The base may have renamed the file first, in which case only its old content identifies it.
        similar = (*self._by_path[edit.path], *self._by_old_blob[edit.old])
        is_made_in = self._comparer.is_made_in
        return self.has_exact_version(edit) or any(
            exists(each.new)
            and each.mode == edit.mode
            and is_made_in(edit, each.new)
            and not is_made_in(edit, each.old)
            for each in similar
        )


def exists(blob: str) -> bool:
    """Return whether a blob id is real. Git writes zeros for the missing side of an added or deleted file."""
    return bool(blob.strip("0"))
