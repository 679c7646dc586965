"""Tells which of the identifiers and files that a text names were removed from the project, and by which commit."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.history.commits import read_commits
from memorytalk.base.history.names import is_code, names_in_code, names_in_prose, paths_in, without_comment
from memorytalk.base.history.removal_diffs import removal_of_file, removal_of_name
from memorytalk.base.history.removal_index import RemovalIndex, path_key
from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.values.history import Finding

_MOST_FINDINGS, _MOST_CHECKED, _MOST_COMMITS_TRIED, _MOST_RENAMES = 3, 12, 5, 3


class Removals:
    """Answers for a checkout as it is when first asked, or else for the commit `at`. Make a new one for each lookup.

    `git` runs at the top of the checkout. Files that match a pattern in `exclude` are never named.
    """

    def __init__(self, git: Git, cache_folder: Path, *, exclude: Sequence[str] = (), at: str | None = None) -> None:
        self._git, self._cache_folder, self._exclude, self._at = git, cache_folder, exclude, at

    def catch_up(self) -> None:
        """Index the commits that are new. The first time, that takes about a second for each thousand."""
        for _ in self.catch_up_in_batches():
            pass

    def catch_up_in_batches(self, *, at_most: int | None = None) -> Iterator[None]:
        """Yield after each batch, so that the caller can stop. Nothing is read if more than `at_most` are new."""
        return self._index.batches(self._tip, at_most=at_most) if self._tip else iter(())

    def named_in(self, text: str, *, is_prompt: bool, file: str | None = None) -> list[Finding]:
        """Return what a prompt, or the text that an edit writes to `file`, names of the things that are gone.

        It waits for the index to catch up, unless the text names nothing that could have been removed.
        """
        if is_prompt:
            keys = self._keys(names_in_prose(text), paths_in(text))
        else:
            # A changelog or a comment may well speak of what is gone.
            code = "\n".join(map(without_comment, text.splitlines())) if file is None or is_code(file) else ""
            keys = self._keys(names_in_code(code), [*filter(None, [file]), *(p for p in paths_in(code) if "/" in p)])
        if keys:
            self.catch_up()
        return self._findings(keys, edited=file)

    def known_in(self, text: str) -> list[Finding]:
        """Like `named_in` for prose, but answer from what is indexed already."""
        return self._findings(self._keys(names_in_prose(text), paths_in(text)), edited=None)

    def _keys(self, names: Sequence[str], paths: Sequence[str]) -> list[str]:
        return [*names, *(path_key(path.removeprefix(f"{self._git.folder}/")) for path in paths)]

    def _findings(self, keys: Sequence[str], edited: str | None) -> list[Finding]:
        if not (keys and self._tip):
            return []
        indexed = self._index.commits_for(keys)
        found = (self._fate(key, edited) for key in islice((key for key in keys if key in indexed), _MOST_CHECKED))
        return [finding for fate in islice(filter(None, found), _MOST_FINDINGS) for finding in fate]

    def _fate(self, key: str, edited: str | None, renames: int = _MOST_RENAMES) -> list[Finding]:
        """Return how something went. If it was renamed, and the new name has gone too, that follows."""
        if not (commits := self._index.commits_for([key]).get(key)):
            return []
        name, is_file = key.removeprefix("/"), key.startswith("/")
        if self._has_file(name, edited) if is_file else self._has_name(name, edited):
            return []
        for commit in filter(self._is_in_history, commits[:_MOST_COMMITS_TRIED]):
            if not (removal := (removal_of_file if is_file else removal_of_name)(self._git, commit, name)):
                continue
            new = removal.new_name
            if any(map(Exclusions(self._exclude).has_file, [removal.file, new or removal.file])):
                return []
            # A file that git no longer tracks may still be there.
            if is_file and not self._at and removal.file != edited and os.path.lexists(self._git.folder / removal.file):
                return []
            # That an edit's file once was somewhere else says nothing about this one.
            if is_file and name == edited != removal.file:
                continue
            finding = Finding(
                kind="renamed" if new else "removed",
                commit=read_commits(self._git, [commit])[commit],
                file=removal.file,
                name=removal.file if is_file else name,
                new_name=new,
            )
            later = self._fate(path_key(new) if is_file else new, edited, renames - 1) if new and renames else []
            return [finding, *later]
        return []

    def _has_name(self, name: str, edited: str | None) -> bool:
        """Tell whether the code still uses a name. What the edit may have put in its file does not count."""
        search = ["grep", "-I", "--null", "--no-line-number", "--no-column", "--no-color", "--no-recurse-submodules"]
        word = re.compile(rf"(?<![\w-]){re.escape(name)}(?!\w|-\w)", re.ASCII)
        for place in [self._tip] if self._at else ["--untracked", self._tip]:
            for line in (
                self._git.attempt(*search, "-wFe", name, place, "--").stdout.decode(errors="replace").split("\n")
            ):
                path, _, text = line.partition("\0")
                if path != edited and is_code(path.removeprefix(f"{place}:")) and word.search(without_comment(text)):
                    return True
        return False

    def _has_file(self, path: str, edited: str | None) -> bool:
        if path == edited:
            return f"\0{path}\0" in self._committed_files
        return any(f"{start}{path}\0" in self._committed_files for start in ("\0", "/"))

    def _is_in_history(self, commit: str) -> bool:
        # The commit may be another branch's, or may have been rewritten and pruned.
        return self._git.attempt("merge-base", "--is-ancestor", commit, self._tip).returncode == 0

    @cached_property
    def _committed_files(self) -> str:
        return "\0" + self._git.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", self._tip)

    @cached_property
    def _repository(self) -> tuple[Path, str]:
        """Return the common git directory and the commit, which is empty if there is none."""
        asked = [
            "--path-format=absolute",
            "--git-common-dir",
            "--quiet",
            "--verify",
            f"{self._at or 'HEAD'}^{{commit}}",
        ]
        folder, _, tip = (self._git.ask("rev-parse", *asked) or "").rpartition("\n")
        return Path(folder), tip

    @property
    def _tip(self) -> str:
        return self._repository[1]

    @cached_property
    def _index(self) -> RemovalIndex:
        return RemovalIndex(self._git, self._repository[0], self._cache_folder)
