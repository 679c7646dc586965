"""Represent changes as hunks of tokens, so that they can be compared in any language and regardless of formatting."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, filterfalse, groupby

Tokens = tuple[str, ...]
Lines = tuple[Tokens, ...]
CONTEXT_LINES = 4
# Formatters add and drop commas, semicolons and line continuations, so those do not count as tokens.
_TOKEN = re.compile(r"\w+|[^\w\s,;\\\ufeff]")
_COMMENT_STARTS = (("#",), ("/", "/"), ("/", "*"), ("*",), ("-", "-"), ("<", "!"), ('"', '"', '"'))
# After `#`, these tokens begin a C preprocessor directive or a Rust attribute, and not a comment.
_DIRECTIVES = frozenset(["if", "ifdef", "ifndef", "include", "define", "undef", "["])


@dataclass(frozen=True)
class Hunk:
    """A hunk has the removed and added lines of one change, and the unchanged ones around them, but no blank lines."""

    above: Lines
    removed: Lines
    added: Lines
    below: Lines
    # The hunk's line number in the newer text.
    line: int = 0

    @cached_property
    def lost(self) -> Counter[str]:
        """Count the tokens that the hunk removed and did not add again. `gained` is the opposite."""
        return Counter(chain(*self.removed)) - Counter(chain(*self.added))

    @cached_property
    def gained(self) -> Counter[str]:
        return Counter(chain(*self.added)) - Counter(chain(*self.removed))

    @cached_property
    def size(self) -> int:
        return self.lost.total() + self.gained.total()

    @cached_property
    def lost_runs(self) -> Counter[Tokens]:
        """Count the runs of three tokens that the hunk removed. Unlike `lost`, this notices a change of order."""
        return self._runs_with_edges(self.removed) - self._runs_with_edges(self.added)

    @cached_property
    def gained_runs(self) -> Counter[Tokens]:
        return self._runs_with_edges(self.added) - self._runs_with_edges(self.removed)

    @cached_property
    def code(self) -> "Hunk":
        """Return this hunk without the lines that look like comments in most languages."""
        removed, added = (tuple(filterfalse(_is_comment, lines)) for lines in (self.removed, self.added))
        return replace(self, removed=removed, added=added)

    def _runs_with_edges(self, lines: Sequence[Tokens]) -> Counter[Tokens]:
        """Count the runs in some lines, with two tokens of context on each side. Missing context is padded."""
        before = ("", "", *chain(*self.above))[-2:]
        after = (*chain(*self.below), "", "")[:2]
        return runs([before, *lines, after])


def tokens(line: str) -> Tokens:
    return tuple(_TOKEN.findall(line.replace("'", '"')))


def lines_of(text: str) -> Lines:
    return tuple(filter(None, map(tokens, text.split("\n"))))


def runs(lines: Iterable[Tokens]) -> Counter[Tokens]:
    """Count each run of three tokens, across line ends."""
    flat = list(chain(*lines))
    return Counter(zip(flat, flat[1:], flat[2:], strict=False))


def hunks_between(before: str, after: str) -> list[Hunk]:
    """Return the hunks by which two texts differ, except those that only move line breaks."""
    old = lines_of(before)
    tokens_by_line_number = {number: line for number, line in enumerate(map(tokens, after.split("\n")), 1) if line}
    line_numbers, new = list(tokens_by_line_number), tuple(tokens_by_line_number.values())
    hunks = []
    for start, end, new_start, new_end in _differences(old, new):
        above, below = old[max(0, start - CONTEXT_LINES) : start], old[end : end + CONTEXT_LINES]
        line = line_numbers[min(new_start, len(new) - 1)] if new else 1
        hunks.append(Hunk(above, old[start:end], new[new_start:new_end], below, line))
    return [hunk for hunk in hunks if list(chain(*hunk.removed)) != list(chain(*hunk.added))]


def hunks_in_patch(patch: str) -> Iterator[Hunk]:
    """Read the unified diff of one file."""
    for section in patch.split("\n@@ ")[1:]:
        signed = [(line[0], tokens(line[1:])) for line in section.split("\n")[1:] if line[:1] in (" ", "-", "+")]
        lines = [(sign, line) for sign, line in signed if line]
        start = 0
        for is_changed, group in groupby(lines, key=lambda each: each[0] != " "):
            group_lines = list(group)
            end = start + len(group_lines)
            if is_changed:
                # The context is taken from the newer side. Twice as many lines are read as are needed, because the
                # removed lines of a neighbouring change are dropped from them.
                yield Hunk(
                    above=_side(lines[max(0, start - 2 * CONTEXT_LINES) : start], " +")[-CONTEXT_LINES:],
                    removed=_side(group_lines, "-"),
                    added=_side(group_lines, "+"),
                    below=_side(lines[end : end + 2 * CONTEXT_LINES], " +")[:CONTEXT_LINES],
                )
            start = end


def _side(lines: Iterable[tuple[str, Tokens]], signs: str) -> Lines:
    return tuple(line for sign, line in lines if sign in signs)


def _differences(old: Sequence[Tokens], new: Sequence[Tokens]) -> Iterator[tuple[int, int, int, int]]:
    """Yield the ranges that differ. The equal start and end are set aside first, since difflib is slow on them."""
    prefix_length = _common_prefix_length(old, new)
    suffix_length = _common_prefix_length(old[prefix_length:][::-1], new[prefix_length:][::-1])
    matcher = SequenceMatcher(
        None, old[prefix_length : len(old) - suffix_length], new[prefix_length : len(new) - suffix_length]
    )
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield prefix_length + old_start, prefix_length + old_end, prefix_length + new_start, prefix_length + new_end


def _common_prefix_length(old: Sequence[Tokens], new: Sequence[Tokens]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))


def _is_comment(line: Tokens) -> bool:
    is_directive = line[0] == "#" and not _DIRECTIVES.isdisjoint(line[1:2])
    return not is_directive and any(line[: len(start)] == start for start in _COMMENT_STARTS)
