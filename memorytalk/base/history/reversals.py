"""Decide whether one hunk undoes another. The thresholds were chosen with `benchmarks.history`.

A hunk is one changed stretch of a file, split into tokens. Its `lost` and `gained` count the tokens that it removed and
added. A run is a sequence of three tokens, so comparing runs also compares their order.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from memorytalk.base.history.hunks import Hunk, Tokens, runs

T = TypeVar("T")
_NEARLY_ALL, _MOST, _HALF = 0.85, 0.6, 0.5
# This many tokens do not match by chance, so they count as the same code wherever they are in the file.
_UNMISTAKABLE_TOKENS = 30


def without_moves(files: Sequence[Sequence[Hunk]]) -> list[list[Hunk]]:
    """Drop from each file's hunks the lines that only went to another hunk, or came from one."""
    removed = Counter(line for hunk in chain(*files) for line in hunk.removed)
    added = Counter(line for hunk in chain(*files) for line in hunk.added)
    lost, gained = removed - added, added - removed

    def unmoved(hunks: Sequence[Hunk]) -> Iterator[Hunk]:
        for hunk in hunks:
            reduced_hunk = replace(
                hunk,
                removed=tuple(line for line in hunk.removed if line in lost or not _has_word(line)),
                added=tuple(line for line in hunk.added if line in gained or not _has_word(line)),
            )
            # Drop a hunk of which only punctuation remains once its moved lines are gone.
            if reduced_hunk == hunk or any(map(_has_word, [*reduced_hunk.removed, *reduced_hunk.added])):
                yield reduced_hunk

    return [list(unmoved(hunks)) for hunks in files]


def reverses(edit: Hunk, fix: Hunk) -> bool:
    """Return whether the edit undoes nearly all of the fix, and changes little else."""
    fix_size = fix.size
    if not fix_size:  # The fix only changed the order.
        return _fraction_in(fix.lost_runs, edit.gained_runs) >= _NEARLY_ALL
    if min(fix_size, edit.size) < _NEARLY_ALL * max(fix_size, edit.size):
        return False
    tokens_undone = (fix.gained & edit.lost).total() + (fix.lost & edit.gained).total()
    if tokens_undone < _NEARLY_ALL * max(fix_size, edit.size):
        return False
    # A few tokens can match by chance, so a tiny fix must also match in their order and their neighbours.
    return fix_size > 4 or _fraction_in(fix.lost_runs + fix.gained_runs, edit.gained_runs + edit.lost_runs) >= _HALF


def puts_back(edit: Hunk, fix: Hunk) -> bool:
    """Return whether the edit brings back most of what the fix took out."""
    if not any(map(_is_word, [*fix.lost, *fix.gained])):  # Only punctuation changed, as from `>` to `>=`.
        fraction_reversed = _fraction_in(fix.lost_runs + fix.gained_runs, edit.gained_runs + edit.lost_runs)
        return bool(fix.removed and fix.added) and fraction_reversed >= _NEARLY_ALL
    # The fix removed only punctuation, which any edit may add. So the edit must also remove what the fix added.
    if not any(map(_is_word, fix.lost)) and _fraction_in(fix.gained, edit.lost) < _NEARLY_ALL:
        return False
    return _fraction_in(fix.lost, edit.gained) >= _MOST and _fraction_in(fix.lost_runs, edit.gained_runs) >= _MOST


def takes_out(edit: Hunk, fix: Hunk) -> bool:
    """Return whether the edit drops what the fix put in, and writes little in its place."""
    dropped_tokens = fix.gained & edit.lost
    if not any(map(_is_word, dropped_tokens)) or (edit.gained - fix.lost).total() > _HALF * dropped_tokens.total():
        return False
    if _fraction_in(fix.gained, edit.lost) >= _MOST and _fraction_in(fix.gained_runs, edit.lost_runs) >= _HALF:
        return not _goes_with_its_surroundings(edit, fix)
    # Otherwise the edit counts only if it consists mostly of deleting whole lines that a longer fix added.
    dropped_lines = [line for line in edit.removed if line in fix.added and line not in fix.removed]
    return (
        _fraction_in(edit.lost, dropped_tokens) >= _MOST
        and _fraction_in(Counter(chain(*dropped_lines)), edit.lost) >= _NEARLY_ALL
    )


def is_same_place(edit: Hunk, fix: Hunk, file: Counter[Tokens]) -> bool:
    """Return whether the edit is at the place in the file where the fix was made. `file` counts the file's runs.

    The place is found by the runs in and around the fix that the file still has. A run that occurs in many places says
    little about where the fix is, and counts for less.
    """
    # The edit restores so much of the removed code that its place does not matter.
    if fix.lost.total() >= _UNMISTAKABLE_TOKENS and _fraction_in(runs(fix.removed), runs(edit.added)) >= _NEARLY_ALL:
        return True
    runs_at_edit = runs([*edit.above, *edit.removed, *edit.below])
    added_runs = runs(fix.added)
    new_runs = added_runs - runs(fix.removed)
    # Everything that the fix introduced is at the edit, and nowhere else in the file.
    if len(new_runs) > 2 and all(0 < file[run] == runs_at_edit[run] for run in new_runs):
        return True
    # Otherwise compare the code around the edit with the code around the fix. More than half of the fix's runs that are
    # still in the file must be at the edit. If the edit is a small part of a large fix, the two swap roles.
    runs_at_fix = runs([*fix.above, *fix.added, *fix.below])
    is_within_fix = len(fix.added) > len(edit.removed) and _fraction_in(runs(edit.removed), added_runs) >= _MOST
    part, whole = (runs_at_edit, runs_at_fix) if is_within_fix else (runs_at_fix, runs_at_edit)
    weights = {run: 1 / file[run] for run in part if run in file}
    return not file or sum(weights[run] for run in weights if run in whole) > _HALF * sum(weights.values())


def _goes_with_its_surroundings(edit: Hunk, fix: Hunk) -> bool:
    """Tell whether the edit deletes the code around the fix too. That does not bring the bug back."""
    neighbours = [*fix.above[-1:], *fix.below[:1]]
    is_much_more = edit.lost.total() > 3 * fix.gained.total()
    return is_much_more and not edit.added and all(line in edit.removed for line in neighbours)


def _fraction_in(part: Counter[T], whole: Counter[T]) -> float:
    """Return how much of `part` is in `whole`."""
    return (part & whole).total() / (part.total() or 1)


def _has_word(line: Tokens) -> bool:
    return any(map(_is_word, line))


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"
