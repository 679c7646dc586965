"""Find which of the identifiers and files that a text names were removed from the project, and by which commit."""

import math
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from memorytalk.base.git import Git
from memorytalk.base.history.commits import read_commits
from memorytalk.base.history.names import is_code, names_in_code, names_in_prose, paths_in, without_comment
from memorytalk.base.history.removal_diffs import path_key, removal_of_file, removal_of_name
from memorytalk.base.history.removal_index import RemovalIndex
from memorytalk.base.values.history import HistoryFinding

_MOST_FINDINGS, _MOST_CHECKED, _MOST_COMMITS_TRIED, _MOST_RENAMES = 3, 12, 5, 3
# A hook waits for the index only if at most this many commits have yet to be indexed.
FEW_COMMITS = 200
_MOST_LIKELY_FILES = 60
T = TypeVar("T")


class IndexBehind(Exception):
    """More commits have yet to be indexed than the caller would wait for."""


class Removals:
    """Look up removed names as of the commit `at`, or else as of the checkout's HEAD at the first lookup.

    `git` must run at the top of the checkout. An instance with an `at` may be reused, and caches its results.
    """

    def __init__(self, git: Git, cache_folder: Path, *, at: str | None = None) -> None:
        self._git, self._cache_folder, self._at = git, cache_folder, at
        self._findings_cache: dict[tuple[str, str | None], list[HistoryFinding]] = {}

    def catch_up(self, *, at_most: int | None = None, deadline: float = math.inf) -> bool:
        """Index the commits that are new, and return whether the index is now complete.

        Nothing is indexed if more than `at_most` commits are new. Indexing stops at the `deadline`, which is a
        `time.monotonic()`.
        """
        return not self._tip or self._retry_if_corrupt(
            lambda: self._index.catch_up(self._tip, at_most=at_most, deadline=deadline)
        )

    def named_in(
        self, text: str, *, is_prompt: bool, file: str | None = None, at_most: int | None = None
    ) -> list[HistoryFinding]:
        """Return the removed things that are named in a prompt, or in the text that an edit writes to `file`.

        It waits for the index to catch up, unless the text names nothing that could have been removed. If more
        than `at_most` commits are new, it raises `IndexBehind` instead.
        """
        if is_prompt:
            keys = self._keys(names_in_prose(text), paths_in(text))
        else:
            # A changelog or a comment may well speak of what is gone.
            code = "\n".join(map(without_comment, text.splitlines())) if file is None or is_code(file) else ""
            keys = self._keys(names_in_code(code), [*filter(None, [file]), *(p for p in paths_in(code) if "/" in p)])
        if not (keys and self._tip):
            return []
        return self._retry_if_corrupt(lambda: self._caught_up_findings(keys, file, at_most))

    def _caught_up_findings(self, keys: Sequence[str], edited: str | None, at_most: int | None) -> list[HistoryFinding]:
        if not self._index.catch_up(self._tip, at_most=at_most):
            raise IndexBehind
        return self._findings(keys, edited)

    def _retry_if_corrupt(self, job: Callable[[], T]) -> T:
        """Run a job, and run it again from an empty index if that turns out to be damaged."""
        try:
            return job()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            self._index.discard()
            return job()

    def _keys(self, names: Sequence[str], paths: Sequence[str]) -> list[str]:
        return [*names, *(path_key(path.removeprefix(f"{self._git.folder}/")) for path in paths)]

    def _findings(self, keys: Sequence[str], edited: str | None, renames: int = _MOST_RENAMES) -> list[HistoryFinding]:
        """Return the removals of those keys that the project no longer has.

        A key is an identifier, or a path with a slash in front. The index only lists commits that removed a key
        somewhere, so each key is first checked against the current code. A chain of renames is followed for `renames`
        more steps.
        """
        commits_by_key = self._index.commits_for(keys)
        indexed_keys = [key for key in keys if key in commits_by_key][:_MOST_CHECKED]
        uncached_keys = [key for key in indexed_keys if (key, edited) not in self._findings_cache]
        keys_in_use = self._names_in_use(
            {key: commits_by_key[key][0] for key in uncached_keys if not key.startswith("/")}, edited
        )
        keys_in_use |= {key for key in uncached_keys if key.startswith("/") and self._has_file(key[1:], edited)}

        def findings_for(key: str) -> list[HistoryFinding]:
            """Return a key's removal. If it was renamed and the new name is gone too, add that removal after it."""
            if (key, edited) not in self._findings_cache:
                removal = None if key in keys_in_use else self._removal(key, commits_by_key[key], edited)
                later_removals = []
                if removal and removal.new_name and renames:
                    successor = path_key(removal.new_name) if key.startswith("/") else removal.new_name
                    later_removals = self._findings([successor], edited, renames - 1)
                self._findings_cache[key, edited] = [removal, *later_removals] if removal else []
            return self._findings_cache[key, edited]

        per_key = islice(filter(None, map(findings_for, indexed_keys)), _MOST_FINDINGS)
        return list(dict.fromkeys(finding for findings in per_key for finding in findings))

    def _removal(self, key: str, commits: Sequence[str], edited: str | None) -> HistoryFinding | None:
        name, is_file = key.removeprefix("/"), key.startswith("/")
        for commit in islice(filter(self._is_in_history, commits), _MOST_COMMITS_TRIED):
            removal = (removal_of_file if is_file else removal_of_name)(self._git, commit, name)
            # If the key is the edited file's own path, ignore the removal of a file with that name in another folder.
            if removal is None or (is_file and name == edited != removal.file):
                continue
            # The commit may only have untracked the file. If the file is still in the working folder, report nothing.
            if is_file and removal.file != edited and os.path.lexists(self._git.folder / removal.file) and not self._at:
                return None
            return HistoryFinding(
                kind="renamed" if removal.new_name else "removed",
                commit=read_commits(self._git, [commit])[commit],
                file=removal.file,
                name=removal.file if is_file else name,
                new_name=removal.new_name,
            )
        return None

    def _names_in_use(self, names: Mapping[str, str], edited: str | None) -> set[str]:
        """Return the names that the code still uses. Uncommitted text in the `edited` file does not count.

        `names` maps each name to the last commit that removed it somewhere. Searching a large tree is slow, and a name
        that is still in use is usually in one of that commit's files, so those files are searched first.
        """
        if not names:
            return set()
        options = [
            "-I",
            "-w",
            "-F",
            "--null",
            "--no-line-number",
            "--no-column",
            "--no-color",
            "--no-recurse-submodules",
        ]
        unseen_patterns = {name: re.compile(rf"(?<![\w-]){re.escape(name)}(?!\w|-\w)", re.ASCII) for name in names}
        places = [self._tip] if self._at else ["--untracked", self._tip]
        likely_files = self._files_changed_by(names.values())
        # Search the likely files, then the working files unless `at` is set, then the whole commit. Each search looks
        # only for the names that are still unseen. `git grep` also matches comments, so each of its lines is checked
        # again.
        searches = [(self._tip, likely_files)] if likely_files else []
        searches += [(place, []) for place in places]
        for place, files in searches:
            if unseen_patterns:
                pattern_options = (f"-e{name}" for name in unseen_patterns)
                output = self._git.attempt("grep", *options, *pattern_options, place, "--", *files).stdout
                for path, _, line in (each.partition("\0") for each in output.decode(errors="replace").split("\n")):
                    if unseen_patterns and path != edited and is_code(path.removeprefix(f"{place}:")):
                        code = without_comment(line)
                        unseen_patterns = {
                            name: pattern for name, pattern in unseen_patterns.items() if not pattern.search(code)
                        }
        return set(names) - unseen_patterns.keys()

    def _files_changed_by(self, commits: Iterable[str]) -> list[str]:
        """Return some of the code files that these commits changed, as pathspecs. A pruned commit gives none."""
        options = ["--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames"]
        listed = self._git.attempt("diff-tree", *options, feed="".join(f"{each}\n" for each in set(commits))).stdout
        files = filter(is_code, dict.fromkeys(os.fsdecode(listed).split("\0")[:-1]))
        return [f":(top,literal){file}" for file in islice(files, _MOST_LIKELY_FILES)]

    def _has_file(self, path: str, edited: str | None) -> bool:
        if path == edited:
            return f"\0{path}\0" in self._committed_files
        return any(f"{start}{path}\0" in self._committed_files for start in ("\0", "/"))

    def _is_in_history(self, commit: str) -> bool:
        # The commit may be another branch's, or may have been rewritten and pruned.
        return self._git.attempt("merge-base", "--is-ancestor", commit, self._tip).returncode == 0

    @cached_property
    def _committed_files(self) -> str:
        # Every path has a NUL on both sides, so that `_has_file` can find one with a substring search.
        return "\0" + self._git.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", self._tip)

    @cached_property
    def _repository(self) -> tuple[Path, str]:
        """Return the common git directory and the commit, which is empty if there is none."""
        arguments = [
            "--path-format=absolute",
            "--git-common-dir",
            "--quiet",
            "--verify",
            f"{self._at or 'HEAD'}^{{commit}}",
        ]
        folder, _, tip = (self._git.ask("rev-parse", *arguments) or "").rpartition("\n")
        return Path(folder), tip

    @property
    def _tip(self) -> str:
        _, tip = self._repository
        return tip

    @cached_property
    def _index(self) -> RemovalIndex:
        git_folder, _ = self._repository
        return RemovalIndex(self._git, git_folder, self._cache_folder)
