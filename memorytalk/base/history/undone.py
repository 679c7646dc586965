"""Find the fixes that an edit undoes, by comparing it with each fix in the file's history.

A fix is a commit whose message suggests that it fixed a bug, and its `weight` rates how clearly (see `fixes.py`). A
hunk is one changed stretch of a file. The edit and each fix are split into hunks, and `reversals.py` compares them in
pairs.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from memorytalk.base.clock import timestamp
from memorytalk.base.git import Git
from memorytalk.base.history.commits import read_commits
from memorytalk.base.history.fixes import FileCommit, Weight, file_commits, former_path, hunks_of, is_whole
from memorytalk.base.history.hunks import Hunk, hunks_between, lines_of, runs
from memorytalk.base.history.reversals import is_same_place, puts_back, reverses, takes_out, without_moves
from memorytalk.base.history.texts import MOST_BYTES, read_objects, working_text
from memorytalk.base.text import tidy
from memorytalk.base.values.history import HistoryFinding, OwnWork

_MOST_HUNKS, _MOST_OTHER_FILES, _CACHED_FILES = 200, 50, 16


class _History(NamedTuple):
    tip: str
    commits: list[FileCommit]
    # The hunks of each fix, by its id.
    fixes: dict[str, list[Hunk]]


# An agent edits one file many times, and reading its history can take a second.
_cache: OrderedDict[tuple[Path, str], _History] = OrderedDict()
_cache_lock = threading.Lock()


@dataclass(frozen=True)
class ChangedFile:
    """This describes how a file differs from a base commit, such as HEAD or the commit where a branch began."""

    path: str
    # The file's path and text in the base commit. The path differs if the file has been renamed since.
    old_path: str
    old_text: str
    # The differences between `old_text` and the file's new text.
    hunks: Sequence[Hunk]


def undone_fixes(git: Git, path: str, old: str | None, new: str, *, own: OwnWork | None = None) -> list[HistoryFinding]:
    """Return the fixes that an edit undoes, whether or not it has been written to the file yet.

    `git` is at the root of the working tree, and `path` is relative to it. `old` and `new` are the edit's two
    fragments, or `old` is None and `new` is the whole file. The file is compared with HEAD, so a change to lines that
    are not committed is never reported.
    """
    # These are the hunks of this edit alone. None means that the whole file was written, and an empty list means that
    # the edit only moved or reformatted lines. `without_moves` takes and returns one list of hunks for each file, so
    # `[0]` is the list for this file.
    edit_hunks = None if old is None else without_moves([hunks_between(old, new)])[0]
    if edit_hunks == [] or len(new) > MOST_BYTES or "\n" in path:
        return []
    (head, _), (_, committed_text) = read_objects(git, ["HEAD", f"HEAD:{path}"])
    old_path = path
    # The agent may have moved the file with `git mv`, and not committed that yet.
    if head and not committed_text and (former := former_path(git, path, "diff-index", "--cached", head)):
        old_path = former
        [(_, committed_text)] = read_objects(git, [f"{head}:{former}"])
    if not committed_text:
        return []
    new_text = new if old is None else _text_after(git.folder / path, committed_text, tidy(old), tidy(new))
    hunks = hunks_between(committed_text, new_text)
    # The difference from HEAD also includes earlier uncommitted edits, so select the hunks that this edit made.
    hunks = [
        hunk
        for hunk in without_moves([hunks])[0]
        if edit_hunks is None or any(_is_made_by(hunk, each) for each in edit_hunks)
    ]
    if not (findings := undone_in(git, head, ChangedFile(path, old_path, committed_text, hunks), own)):
        return []
    # Lines that moved to another file undo nothing. Reading the other changed files is slow, so it is done only once
    # there is a finding that it could rule out.
    unmoved_hunks = without_moves([hunks, _other_changes(git, {path, old_path})])[0]
    return (
        findings
        if unmoved_hunks == hunks
        else undone_in(git, head, ChangedFile(path, old_path, committed_text, unmoved_hunks), own)
    )


def undone_in(git: Git, tip: str, file: ChangedFile, own: OwnWork | None = None) -> list[HistoryFinding]:
    """Return the fixes in the history of the commit `tip` that a file's hunks undo.

    Each fix is listed once, at the first line that undoes it, and the list is in the order of those lines.
    """
    if not file.hunks:
        return []
    _, commits, fixes = _history(git, tip, file.old_path)
    own_commit_ids = _own_commits(git, tip, commits, own) if own else set()
    # The agent's own commits are compared too, even if they are not fixes. If a hunk matches one of them first, the
    # agent is only taking back its own change, so the loop below stops there and reports no older fix for that hunk.
    hunks_by_commit = fixes | hunks_of(
        git, [commit for commit in commits if commit.id in own_commit_ids - fixes.keys()]
    )
    file_runs = runs(lines_of(file.old_text))
    first_line_by_commit: dict[str, int] = {}
    for edit in file.hunks[:_MOST_HUNKS]:
        for commit, fix in _undone_by(edit, commits, hunks_by_commit, own_commit_ids):
            if is_same_place(edit, fix, file_runs):
                if commit.id not in own_commit_ids:
                    first_line_by_commit.setdefault(commit.id, edit.line)
                break
    notes = read_commits(git, first_line_by_commit)
    return [
        HistoryFinding(kind="undoes", commit=note, file=file.path, line=first_line_by_commit[note.id])
        for note in notes.values()
    ]


def _undone_by(
    edit: Hunk, commits: Sequence[FileCommit], hunks_by_commit: dict[str, list[Hunk]], own_commit_ids: set[str]
) -> Iterator[tuple[FileCommit, Hunk]]:
    """Yield the commits' hunks that an edit undoes: exact reversals, then partial ones, each newest first."""
    pairs = [(commit, fix) for commit in commits for fix in hunks_by_commit.get(commit.id, ())]
    yield from ((commit, fix) for commit, fix in pairs if reverses(edit, fix))
    for commit, fix in pairs:
        # A partial reversal is weaker evidence, so it counts only for a clear fix or one of the agent's own commits.
        is_eligible = commit.id in own_commit_ids or (commit.weight is Weight.FIX and not commit.is_creation)
        if is_eligible and (puts_back(edit.code, fix.code) or takes_out(edit.code, fix.code)):
            yield commit, fix


def _history(git: Git, tip: str, path: str) -> _History:
    """Return a file's commits and the hunks of its fixes, from the cache if no commit has changed the file since."""
    key = git.folder, path
    cached = _cache.get(key)
    if cached and (cached.tip == tip or _is_untouched(git, path, cached.tip, tip)):
        return cached
    commits = file_commits(git, tip, path)
    fixes = [commit for commit in commits if commit.weight and not commit.is_root]
    history = _History(tip, commits, hunks_of(git, fixes))
    # A shallow or partial clone may have more of the history by the next edit, so cache only a complete one.
    if len(history.fixes) == len(fixes) and is_whole(git, commits):
        with _cache_lock:
            _cache[key] = history
            if len(_cache) > _CACHED_FILES:
                _cache.popitem(last=False)
    return history


def _is_untouched(git: Git, path: str, one: str, other: str) -> bool:
    between = git.attempt("rev-list", "--max-count=1", f"{one}...{other}", "--", f":(top,literal){path}")
    return not (between.returncode or between.stdout)


def _own_commits(git: Git, tip: str, commits: Sequence[FileCommit], own: OwnWork) -> set[str]:
    """Return the ids of the agent's own commits: those made after its start time and its start commit."""
    if own.start_commit == tip or not (own.start_commit or own.started_at):
        return set()
    recent_ids = {commit.id for commit in commits if timestamp(commit.seconds) >= (own.started_at or "")}
    if recent_ids and own.start_commit:
        since_start = git.attempt("rev-list", "--stdin", feed=f"{tip}\n^{own.start_commit}\n")
        return recent_ids & set(since_start.stdout.decode().split())
    return recent_ids


def _text_after(file: Path, committed_text: str, old: str, new: str) -> str:
    """Return the text that a file has once an edit is made, including its earlier uncommitted changes."""
    on_disk, without_earlier_changes = working_text(file), _edited(committed_text, old, new)
    # The agent may be writing the file at this very moment. It is then missing, empty or cut short.
    if without_earlier_changes.startswith(on_disk):
        return without_earlier_changes
    return _edited(on_disk, old, new)


def _edited(text: str, old: str, new: str) -> str:
    """Return a file's text with an edit made, unless it has been made already."""
    # The edit has been made if `new` is there and `old` is gone. If `new` contains `old`, then `old` never goes away.
    if new in text and (old in new or old not in text):
        return text
    if old in text:
        return text.replace(old, new) if old else f"{text}\n{new}"
    # `old` was not found in one piece, because a patch's fragments join parts from several places in the file. So apply
    # each changed part separately. A part is located by the lines around it, but those may come from another place in
    # the file, so try fewer and fewer lines above and below until the part is found.
    old_lines, new_lines = old.split("\n"), new.split("\n")
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        for above, below in ((3, 3), (1, 1), (1, 0), (0, 1), (0, 0)) if tag != "equal" else ():
            before, after = old_lines[max(0, start - above) : start], old_lines[end : end + below]
            old_part, new_part = (
                "\n".join([*before, *part, *after]) for part in (old_lines[start:end], new_lines[new_start:new_end])
            )
            if old_part in text or new_part in text:
                text = _edited(text, old_part, new_part) if old_part.strip() else text
                break
    return text


def _is_made_by(hunk: Hunk, edit: Hunk) -> bool:
    """Tell whether a difference from HEAD was made by this edit, rather than by an earlier one."""
    shared = (hunk.lost & edit.lost).total() + (hunk.gained & edit.gained).total()
    return 2 * shared >= min(hunk.size, edit.size)


def _other_changes(git: Git, edited: set[str]) -> list[Hunk]:
    other_paths = [name for _, name in git.status("--ignore-submodules") if name not in edited and "\n" not in name]
    committed_objects = read_objects(git, [f"HEAD:{name}" for name in other_paths[:_MOST_OTHER_FILES]])
    texts = zip(committed_objects, (working_text(git.folder / name) for name in other_paths), strict=False)
    return [hunk for (_, before), after in texts for hunk in hunks_between(before, after)]
