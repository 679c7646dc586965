"""Deciding whether one hunk undoes another. The shares were chosen with `benchmarks.history`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from memorytalk.base.history.hunks import Hunk, Tokens, runs

T = TypeVar("T")
_NEARLY_ALL, _MOST, _HALF = 0.85, 0.6, 0.5
# In tokens. So much text is the same code wherever it stands.
_UNMISTAKABLE = 30


def without_moves(hunks: Sequence[Hunk], others: Sequence[Hunk] = ()) -> list[Hunk]:
    """Drop the lines that only went to another hunk, or came from one. `others` are those of other files."""
    every = [*hunks, *others]
    removed, added = Counter(chain(*(h.removed for h in every))), Counter(chain(*(h.added for h in every)))
    lost, gained = removed - added, added - removed
    left = (
        replace(
            hunk,
            removed=[line for line in hunk.removed if line in lost or not _says_something(line)],
            added=[line for line in hunk.added if line in gained or not _says_something(line)],
        )
        for hunk in hunks
    )
    return [
        hunk
        for hunk, whole in zip(left, hunks, strict=True)
        if hunk == whole or any(map(_says_something, [*hunk.removed, *hunk.added]))
    ]


def reverses(edit: Hunk, fix: Hunk) -> bool:
    """Return whether the edit is the fix backwards, and little else."""
    size = fix.gained.total() + fix.lost.total()
    if not size:  # The fix only changed the order.
        return _share(fix.lost_runs, edit.gained_runs) >= _NEARLY_ALL
    undone = (fix.gained & edit.lost).total() + (fix.lost & edit.gained).total()
    if undone < _NEARLY_ALL * max(size, edit.lost.total() + edit.gained.total()):
        return False
    return size > 4 or _share(fix.lost_runs + fix.gained_runs, edit.gained_runs + edit.lost_runs) >= _HALF


def puts_back(edit: Hunk, fix: Hunk) -> bool:
    """Return whether the edit brings back most of what the fix took out."""
    if not any(map(_is_word, fix.lost)) and not (fix.lost and _share(fix.gained, edit.lost) >= _NEARLY_ALL):
        return False
    return _share(fix.lost, edit.gained) >= _MOST and _share(fix.lost_runs, edit.gained_runs) >= _MOST


def takes_out(edit: Hunk, fix: Hunk) -> bool:
    """Return whether the edit drops what the fix put in, and writes little in its place."""
    dropped = fix.gained & edit.lost
    if not any(map(_is_word, dropped)) or (edit.gained - fix.lost).total() > _HALF * dropped.total():
        return False
    if _share(fix.gained, edit.lost) >= _MOST and _share(fix.gained_runs, edit.lost_runs) >= _HALF:
        return not _goes_with_its_surroundings(edit, fix)
    # It drops whole lines of a longer fix.
    lines = [line for line in edit.removed if line in fix.added and line not in fix.removed]
    return _share(edit.lost, dropped) >= _MOST and _share(Counter(chain(*lines)), edit.lost) >= _NEARLY_ALL


def is_same_place(edit: Hunk, fix: Hunk, file: Counter[Tokens]) -> bool:
    """Return whether what is left of the fix and its surroundings lies at the edit. `file` has the file's runs.

    A run that the file has in many places says little about where the fix is, and counts for less.
    """
    if fix.lost.total() >= _UNMISTAKABLE and _share(runs(fix.removed), runs(edit.added)) >= _NEARLY_ALL:
        return True
    here = runs([*edit.above, *edit.removed, *edit.below])
    if (own := runs(fix.added)).total() > 2 and all(0 < file[run] == here[run] for run in own - runs(fix.removed)):
        return True
    left = [run for run in runs([*fix.above, *fix.added, *fix.below]) if run in file]
    if not left:
        return not file
    if _share(runs(edit.removed), own) >= _MOST and len(fix.added) > len(edit.removed):
        left = [run for run in here if run in file]
        here = runs([*fix.above, *fix.added, *fix.below])
    return sum(1 / file[run] for run in left if run in here) >= _HALF * sum(1 / file[run] for run in left)


def _goes_with_its_surroundings(edit: Hunk, fix: Hunk) -> bool:
    """Deleting a whole function that was once fixed does not bring its fault back."""
    neighbours = [*fix.above[-1:], *fix.below[:1]]
    is_much_more = edit.lost.total() > 3 * fix.gained.total()
    return is_much_more and not edit.added and all(line in edit.removed for line in neighbours)


def _share(part: Counter[T], whole: Counter[T]) -> float:
    """Return how much of `part` is in `whole`."""
    return (part & whole).total() / (part.total() or 1)


def _says_something(line: Tokens) -> bool:
    return any(map(_is_word, line))


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"
