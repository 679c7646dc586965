"""Find where an added line came from, if its commit only moved, re-indented or re-wrapped it.

Lines are compared without their layout, which is the whitespace, quotes, brackets, separators and comment marks that a
formatter may change. The lines are also joined into one text, so that it does not matter where they break.
"""

import codecs
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

# Unchanged lines help to recognise the changed ones beside them.
CONTEXT_LINES = 8
# Text counts as moved only if the two places share this many letters and digits. Fewer may be alike by chance.
_LEAST_MOVED = 20
# A single line needs more, because a line such as an import is often dropped in one file and written anew in another.
_LEAST_MOVED_ALONE = 40
# How many occurrences of a line's text one search tries, and how many rows are compared on each side of an occurrence.
_MOST_CANDIDATES, _MOST_COMPARED = 200, 60
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_COMMENT = re.compile(r"\s*(#+|//[/!]?|\*|--|;+|>+|%+)(?=\s|$)")
# What a formatter adds or drops when it wraps a line.
_LAYOUT = re.compile(r"[\s,;(){}\\'\"]+")
_STRING = re.compile(r"([\"'])(.*?)\1")


class LineLocation(NamedTuple):
    file: str
    line: int


class _Row(NamedTuple):
    """A row is a line on one side of a patch."""

    place: LineLocation
    text: str
    # The text without its layout.
    bare: str
    # Adjacent removed and added lines share a number. An unchanged line has none.
    change: int | None


class _Side:
    """A side joins the old or the new lines of a patch into a single text, without their layout."""

    def __init__(self, rows: list[_Row]) -> None:
        self.rows = rows
        self.bare = [row.bare for row in rows]
        self.text = "".join(self.bare)
        # The offset in `text` at which each row starts, followed by the offset of the end.
        self.starts = [0, *accumulate(map(len, self.bare))]
        self.breaks = set(self.starts)

    def rows_in(self, start: int, end: int) -> list[int]:
        """Return the indexes of the non-empty rows that overlap this range of `text`."""
        first, last = bisect_right(self.starts, start) - 1, bisect_right(self.starts, end - 1)
        return [index for index in range(first, last) if self.bare[index]]


class Moves:
    """Find the lines that one patch moved or reformatted.

    The patch must have git's default form and `CONTEXT_LINES` of context.
    """

    def __init__(self, patch: str) -> None:
        self._old, self._new = map(_Side, _sides_of(patch))
        self._added = {row.place: index for index, row in enumerate(self._new.rows) if row.change is not None}
        self._removed: dict[int | None, list[int]] = {}
        for index, row in enumerate(self._old.rows):
            self._removed.setdefault(row.change, []).append(index)

    def sources_of(self, place: LineLocation) -> list[LineLocation]:
        """Return the lines that an added line was made from. There are none if the patch wrote it."""
        if (index := self._added.get(place)) is None:
            return []
        found = self._by_text(index) if self._new.bare[index] else self._by_neighbour(index)
        return [self._old.rows[each].place for each in found]

    def _by_text(self, index: int) -> list[int]:
        """Return the indexes of the old rows that the new row `index` came from.

        Each occurrence of the row's text on the old side is a candidate. A candidate among the lines that the row
        replaced is "in place": it was only reformatted, and is preferred. A candidate elsewhere was moved, and needs
        enough matching text around it to rule out chance. Among equals, the candidate with the most matching text wins.
        """
        old, row, text_length = self._old, self._new.rows[index], len(self._new.bare[index])
        best_rank = False, 0  # Whether the candidate is in place, and how many characters it has in common.
        best_sources: list[int] = []
        for start in self._occurrences(index):
            sources = old.rows_in(start, start + text_length)
            if all(old.rows[each].change is None for each in sources):
                continue  # The text is still there, so this is a copy.
            is_in_place = any(old.rows[each].change == row.change for each in sources)
            common_characters = self._count_in_common(index, start)
            if is_in_place:
                characters_needed = 1
            else:
                is_alone = old.rows[sources[0]].place.file != row.place.file and common_characters <= text_length
                characters_needed = _LEAST_MOVED_ALONE if is_alone else _LEAST_MOVED
            rank = is_in_place, common_characters
            if (
                common_characters >= characters_needed
                and rank > best_rank
                and self._means_the_same(index, start, sources)
            ):
                best_rank, best_sources = rank, sources
        return best_sources

    def _by_neighbour(self, index: int) -> list[int]:
        """Trace a blank line, or one with only brackets, through the nearest line that has real content."""
        new, old = self._new, self._old
        row = new.rows[index]
        for step in (-1, 1):
            nearby_indexes = range(index + step, min(max(index + step * CONTEXT_LINES, -1), len(new.rows)), step)
            neighbour = next((each for each in nearby_indexes if new.bare[each]), None)
            if (
                neighbour is None
                or new.rows[neighbour].change != row.change
                or not (sources := self._by_text(neighbour))
            ):
                continue
            source = sources[-1 if step < 0 else 0]
            # Prefer the old line that is as far from the neighbour's source as this line is from the neighbour.
            if 0 <= (counterpart := source + index - neighbour) < len(old.rows) and _is_same(
                old.rows[counterpart].text, row.text
            ):
                return [counterpart]
            # If the neighbour was re-wrapped, this bracket was split off the neighbour's own source line.
            if row.text.strip() and not _is_same(old.rows[source].text, new.rows[neighbour].text):
                return [source]
        # No neighbour helped, so take the first equal line among those that this change removed.
        return [each for each in self._removed.get(row.change, ()) if _is_same(old.rows[each].text, row.text)][:1]

    def _occurrences(self, index: int) -> Iterator[int]:
        """Yield where a line's text is on the old side, first among the lines that it replaced."""
        old, text = self._old, self._new.bare[index]

        def within(start: int, end: int) -> Iterator[int]:
            while (start := old.text.find(text, start, end)) >= 0:
                yield start
                start += 1

        if replaced := self._removed.get(self._new.rows[index].change):
            yield from islice(within(old.starts[replaced[0]], old.starts[replaced[-1] + 1]), _MOST_CANDIDATES)
        yield from islice(within(0, len(old.text)), _MOST_CANDIDATES)

    def _count_in_common(self, index: int, start: int) -> int:
        """Count the letters and digits that both sides share around a line.

        It is zero unless the shared text begins and ends where both sides break a line.
        """
        new, old = self._new, self._old
        # Adding `shift` turns an offset in the new text into the matching offset in the old text. The loop extends the
        # match row by row, first upwards and then downwards. `reached` is the furthest offset at which both sides break
        # a line.
        shift = start - new.starts[index]
        edges = []
        for edge, step in ((index, -1), (index + 1, 1)):
            reached = None
            for _ in range(_MOST_COMPARED):
                if new.starts[edge] + shift in old.breaks:
                    reached = new.starts[edge]
                if not 0 <= (next_row := min(edge, edge + step)) < len(new.rows):
                    break
                if (old_offset := new.starts[next_row] + shift) < 0 or not old.text.startswith(
                    new.bare[next_row], old_offset
                ):
                    break
                edge += step
            if reached is None:
                return 0
            edges.append(reached)
        return max(1, sum(map(str.isalnum, new.text[edges[0] : edges[1]])))

    def _means_the_same(self, index: int, start: int, sources: list[int]) -> bool:
        """Tell whether a line means the same as the old text that it matches once their layout is removed.

        It does not if it was commented out or in, or if it gained brackets or commas without being re-wrapped.
        """
        now, before = self._new.rows[index].text, self._old.rows[sources[0]].text
        if self._old.bare[sources[0]] == self._new.bare[index] and start in self._old.breaks:
            return _is_same(before, now) or self._is_rewrapped_in_brackets(index, sources[0])
        return bool(_COMMENT.match(now)) == bool(_COMMENT.match(before))

    def _is_rewrapped_in_brackets(self, index: int, source: int) -> bool:
        """Tell whether a line differs from its source only in that closing brackets moved to or from the next line."""

        def with_next(side: _Side, at: int) -> str:
            next_is_only_layout = at + 1 < len(side.rows) and not side.bare[at + 1]
            return side.rows[at].text.rstrip(", \r") + (side.rows[at + 1].text.strip() if next_is_only_layout else "")

        now, before = self._new.rows[index].text, self._old.rows[source].text
        return _is_same(before, with_next(self._new, index)) or _is_same(with_next(self._old, source), now)


def unquoted(name: str) -> str:
    """Read a file's name as git prints it in a patch or in blame."""
    name = name.removesuffix("\t")
    return os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0]) if name.startswith('"') else name


def _bare(text: str) -> str:
    comment = _COMMENT.match(text)
    return _LAYOUT.sub("", text[comment.end() :] if comment else text)


def _is_same(one: str, other: str) -> bool:
    """Tell whether two lines differ only in spaces outside strings, in their kind of quotes, or by a last `;`."""

    def parts(text: str) -> tuple[str, list[str]]:
        strings = [content for _, content in _STRING.findall(text)]
        text = text if "$" in text else text.replace("'", '"')  # Around a variable, the kind of quotes matters.
        return "".join(text.split()).removesuffix(";"), strings

    return parts(one) == parts(other)


def _sides_of(patch: str) -> tuple[list[_Row], list[_Row]]:
    """Parse a patch into the rows of its old side and of its new side. An unchanged line is on both."""
    old: list[_Row] = []
    new: list[_Row] = []
    old_file = new_file = ""
    old_line = new_line = change_number = 0
    is_header = True
    for line in patch.split("\n"):
        sign, text = line[:1], line[1:]
        if line.startswith("diff --git "):
            is_header = True
        elif sign == "@" and (hunk := _HUNK.match(line)):
            is_header = False
            old_line, new_line = int(hunk[1]), int(hunk[2])
            change_number += 1
        elif is_header:
            # Drop the `--- ` or `+++ `, and then the `a/` or `b/`.
            old_file = unquoted(line[4:])[2:] if line.startswith("--- ") else old_file
            new_file = unquoted(line[4:])[2:] if line.startswith("+++ ") else new_file
        elif sign != "\\":  # Skip "\ No newline at end of file".
            is_changed = sign in ("-", "+")
            bare = _bare(text)
            if not is_changed:
                change_number += 1
            if sign != "+":
                old.append(_Row(LineLocation(old_file, old_line), text, bare, change_number if is_changed else None))
                old_line += 1
            if sign != "-":
                new.append(_Row(LineLocation(new_file, new_line), text, bare, change_number if is_changed else None))
                new_line += 1
    return old, new
