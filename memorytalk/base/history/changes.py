"""Find the history warnings for a whole change, as `work diff`, the page's diff and `check` list them.

A history warning, or finding, says that a change undoes an earlier fix, or names code that was removed. A work is one
task with a git branch of its own.
"""

import logging
import sqlite3
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from memorytalk.base.git import BRANCH_PREFIX, Git
from memorytalk.base.history.commits import offline
from memorytalk.base.history.hunks import hunks_between
from memorytalk.base.history.removals import Removals
from memorytalk.base.history.reversals import without_moves
from memorytalk.base.history.texts import read_objects, working_text
from memorytalk.base.history.undone import ChangedFile, undone_in
from memorytalk.base.text import printable
from memorytalk.base.values.history import HistoryFinding, OwnWork
from memorytalk.errors import MemoryTalkError

log = logging.getLogger(__name__)

_MOST_FILES, _GIT_SECONDS = 300, 30
# CI starts with no index each time, and must not wait for a long history to be read.
_INDEXING_SECONDS = 5


def findings_since(
    git: Git,
    start: str,
    tree: str | None = None,
    *,
    cache_folder: Path,
    own: OwnWork | None = None,
    seconds: float = float("inf"),
) -> list[HistoryFinding]:
    """Return the fixes that a change undoes, and the removed things that it names. A failure is only logged.

    The change goes from the commit `start` to `tree`, or else to the working files. `own` identifies the author's own
    commits, which cause no warning. No lookup begins after `seconds`. Finished lookups are cached, so the next call
    gets further.
    """
    deadline = time.monotonic() + seconds
    findings: list[HistoryFinding] = []
    with _never_failing():
        offline_git = offline(git.folder, _GIT_SECONDS).with_settings(git.settings).with_variables(**git.variables)
        files = _changed_files(offline_git, start, tree)
        for file, text in files:
            if text and time.monotonic() < deadline:
                findings += _undone_fixes(git.folder, start, file, own)
        index = Removals(offline(git.folder, _GIT_SECONDS), cache_folder, at=start)
        is_indexed = files and index.catch_up(deadline=min(deadline, time.monotonic() + _INDEXING_SECONDS))
        for file, text in files if is_indexed else ():
            if text and time.monotonic() < deadline:
                findings += _removed_names(git.folder, start, cache_folder, file.path, file.old_text, text, own)
    distinct = {(each.commit.id, each.file, each.name): each for each in findings}
    return [replace(each, file=printable(each.file)) for each in distinct.values()]


def own_work_on_branch(git: Git) -> OwnWork | None:
    """On a work's branch, identify the work's own commits: those that are only on works' branches."""
    if not (git.current_branch() or "").startswith(BRANCH_PREFIX):
        return None
    output = git.run("rev-list", "--boundary", "HEAD", "--not", f"--exclude={BRANCH_PREFIX}*", "--branches", "--")
    # `--boundary` marks with `-` the commits at which the work's own commits join the other branches.
    boundary_commits = [line[1:] for line in output.split() if line.startswith("-")]
    return (
        OwnWork(start_commit=git.run("merge-base", "--independent", *boundary_commits).split()[0])
        if boundary_commits
        else None
    )


def _changed_files(git: Git, start: str, tree: str | None) -> list[tuple[ChangedFile, str]]:
    """Return each changed file with its new text.

    The hunks leave out lines that only moved, within a file or between files.
    """
    # `read_objects` gives git one name on each line, so it cannot read a path that contains a newline.
    path_pairs = [pair for pair in git.paths_changed_since(start, tree) if "\n" not in "".join(pair)][:_MOST_FILES]
    old_texts = _texts(git, start, [old_path for old_path, _ in path_pairs])
    paths = [path for _, path in path_pairs]
    new_texts = _texts(git, tree, paths) if tree else [working_text(git.folder / path) for path in paths]
    hunks_per_file = without_moves([hunks_between(old, new) for old, new in zip(old_texts, new_texts, strict=True)])
    return [
        (ChangedFile(path, old_path, old, tuple(hunks)), new)
        for (old_path, path), old, new, hunks in zip(path_pairs, old_texts, new_texts, hunks_per_file, strict=True)
    ]


def _texts(git: Git, tree: str, paths: Sequence[str]) -> list[str]:
    return [text for _, text in read_objects(git, [f"{tree}:{path}" for path in paths])]


# These two functions are cached because the web page polls while an agent works, and few files change between polls.
@lru_cache(maxsize=_MOST_FILES)
def _undone_fixes(folder: Path, start: str, file: ChangedFile, own: OwnWork | None) -> list[HistoryFinding]:
    return undone_in(offline(folder, _GIT_SECONDS), start, file, own) if file.old_text else []


@lru_cache(maxsize=_MOST_FILES)
def _removed_names(
    folder: Path, start: str, cache_folder: Path, path: str, old: str, new: str, own: OwnWork | None
) -> list[HistoryFinding]:
    git = offline(folder, _GIT_SECONDS)
    old_lines = {line.strip() for line in old.split("\n")}
    added_text = "\n".join(line for line in new.split("\n") if line.strip() not in old_lines)
    findings = Removals(git, cache_folder, at=start).named_in(added_text, is_prompt=False, file=path)
    if not (own and own.start_commit):
        return findings
    # A removal in one of the work's own commits is no cause for a warning.
    return [each for each in findings if git.is_ancestor(each.commit.id, own.start_commit)]


@contextmanager
def _never_failing() -> Iterator[None]:
    try:
        yield
    except (MemoryTalkError, OSError, sqlite3.Error, subprocess.CalledProcessError) as error:
        log.info("Could not read the history of a change: %s", error)
