"""Find which of the recorded edits of a file wrote a line, by comparing their text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from memorytalk.base.file_edits import Edit
from memorytalk.base.masking import MASK
from memorytalk.base.values.origins import WrittenFile

# These are the characters that a formatter may add or remove.
_LAYOUT = re.compile(r"[\s'\",;]+")
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
# To be distinctive, a line of several words needs this many bytes in its words, and a line of one word needs more.
_MIN_BYTES_OF_WORDS, _MIN_BYTES_OF_ONE_WORD = 8, 16
_COMMON_WORD = re.compile(
    "return|else|elif|if|try|except|catch|finally|end|fi|done|break|continue|pass|raise|throw|new|default|case"
    "|none|null|nil|true|false|self|this|ok|err|error|e|exception|as|def|fn|func|function|main|int|void"
    "|public|private|static|const|let|var|override|test|__name__|__main__|__init__",
    re.IGNORECASE,
)
# When a long tool call is stored, this mark replaces its middle.
_LEFT_OUT = re.compile(r"\n\[([\d,]+) characters left out\]\n")
# A gap is located in the commit's text by this many characters on each side of it.
_GAP_CONTEXT_CHARACTERS = 200
# At most this many earlier forms of a line are traced back.
_MOST_FORMS = 20
# An edit beyond the first this many is considered only if it added a whole line that was asked about.
_FULLY_COMPARED_EDITS = 50


def is_distinctive(line: str) -> bool:
    """Return whether a line is unusual enough to be evidence of who wrote it. `}` and `return None` are not."""
    words = _WORD.findall(line.replace(MASK, ""))
    # Bytes are counted, so that a Chinese character weighs more than a letter.
    byte_count = sum(len(word.encode()) for word in words)
    is_long = byte_count >= (_MIN_BYTES_OF_WORDS if len(words) > 1 else _MIN_BYTES_OF_ONE_WORD)
    return is_long and not all(map(_COMMON_WORD.fullmatch, words))


def _normalized(text: str) -> str:
    return _LAYOUT.sub("", text)


class StoredEdit:
    """This pairs an agent's edit with the database row of its tool call. Its lines are compared ignoring layout."""

    def __init__(self, row: Any, edit: Edit) -> None:
        self.row, self.edit = row, edit
        self.is_whole_file = edit.old is None
        self.second: int = row.time_ns // 10**9
        self._old, self._new = ([_normalized(line) for line in text.split("\n")] for text in (edit.old or "", edit.new))

    @cached_property
    def added(self) -> set[str]:
        return set(Counter(self._new) - Counter(self._old))

    def adds_rewrapped(self, previous: str, line: str, following: str) -> bool:
        """Return whether this edit added the line's text, before a formatter moved its line breaks.

        `previous` and `following` are the line's neighbours in the commit. A match counts only if each of its ends is
        at one of the edit's line breaks, or is next to the text of the neighbour on that side.
        """
        old, new, line_breaks = self._joined
        return line not in old and any(
            (match.start() in line_breaks or (previous and new.endswith(previous, 0, match.start())))
            and (match.end() in line_breaks or (following and new.startswith(following, match.end())))
            for match in (re.finditer(re.escape(line), new) if line in new else ())
        )

    @cached_property
    def _joined(self) -> tuple[str, str, set[int]]:
        return "".join(self._old), "".join(self._new), set(accumulate(map(len, self._new), initial=0))

    def earlier_forms(self, line: str) -> Iterator[str]:
        """Yield what the line would have been before, if this edit replaced only a part of it."""
        if self.is_whole_file:
            return
        # Only an edit's first and last lines can be parts of longer lines in the file.
        for old, new in {(self._old[0], self._new[0]), (self._old[-1], self._new[-1])}:
            if new and new != old and new in line:
                # The edit may have replaced every occurrence, the first or the last.
                yield from {line.replace(new, old), line.replace(new, old, 1), old.join(line.rsplit(new, 1))}

    def restore_middle(self, text: str) -> None:
        """Recover the middle of a long edit, which is not stored, from the commit's `text` if the gap fits exactly."""
        new = self.edit.new
        if gap := _LEFT_OUT.search(new):
            text_before_gap = new[: gap.start()][-_GAP_CONTEXT_CHARACTERS:]
            text_after_gap = new[gap.end() :][:_GAP_CONTEXT_CHARACTERS]
            start = text.find(text_before_gap) + len(text_before_gap)
            end = start + int(gap[1].replace(",", ""))
            if text_before_gap in text and text.startswith(text_after_gap, end):
                # The first and the last line are dropped, because they may be incomplete.
                self.added |= {
                    _normalized(line) for line in (text_before_gap + text[start:end] + text_after_gap).split("\n")[1:-1]
                }


class Attribution:
    """This matches the lines that a commit added to one file with the edits that wrote them."""

    def __init__(
        self, file: WrittenFile, edits: Sequence[StoredEdit], had_read: Callable[[StoredEdit], Sequence[str]]
    ) -> None:
        """Take `edits` with the likeliest first. `had_read` returns what an edit's agent had read of the file."""
        self._file, self._had_read = file, had_read
        self._removed = set(map(_normalized, file.removed))
        self._text_read_before: dict[StoredEdit, str] = {}
        added = ["", *filter(None, map(_normalized, file.added)), ""]
        self._neighbours = {added[at]: (added[at - 1], added[at + 1]) for at in range(1, len(added) - 1)}
        text = "\n".join(file.added)
        for each in edits:
            each.restore_middle(text)
            # Undo this edit, so that the next, older edit is compared with the text as it was then.
            if each.edit.old and text.count(each.edit.new) == 1:
                text = text.replace(each.edit.new, each.edit.old)
        asked = set(map(_normalized, file.asked))
        self._edits = [
            each for at, each in enumerate(edits) if at < _FULLY_COMPARED_EDITS or not asked.isdisjoint(each.added)
        ]

    def writers(self) -> Iterator[StoredEdit]:
        """Yield, for each distinctive line that was asked about, the edit that wrote it, if one is found."""
        for line in filter(is_distinctive, self._file.asked):
            # If an earlier commit added the same line, the edits up to that commit explain that commit, not this one.
            since = self._file.added_before.get(line, 0)
            edits = [each for each in self._edits if each.second > since]
            normalized = _normalized(line)
            if writer := self._writer(normalized, edits) or self._writer_before_wrapping(normalized, edits):
                yield writer

    def _writer(self, line: str, edits: Sequence[StoredEdit]) -> StoredEdit | None:
        """Return the edit that wrote a line, either whole or by changing part of an earlier form of it.

        The loop goes back through the edits. Whenever an edit could have produced the line from an earlier form, that
        form is noted with the edit. The noted edit is the writer once the form is confirmed: either an older edit added
        it, or the commit removed it.
        """
        forms: dict[str, StoredEdit] = {}  # This maps each earlier form of the line to the edit that changed it.
        rewriter = None
        for edit in edits:
            if line in edit.added and not edit.is_whole_file:
                return edit
            # An edit that rewrites a whole file repeats its existing lines, so keep looking for an older writer.
            if line in edit.added and self._is_new_to(edit, line):
                if rewriter is None or rewriter.row.conversation == edit.row.conversation:
                    rewriter = edit
            elif changer := next((forms[form] for form in forms if form in edit.added), None):
                return changer
            for form, changer in [(line, edit), *forms.items()]:
                for earlier in edit.earlier_forms(form):
                    if earlier in self._removed:
                        return changer
                    if len(forms) < _MOST_FORMS:
                        forms.setdefault(earlier, changer)
        return rewriter

    def _writer_before_wrapping(self, line: str, edits: Sequence[StoredEdit]) -> StoredEdit | None:
        previous, following = self._neighbours.get(line, ("", ""))
        writers = (each for each in edits if each.adds_rewrapped(previous, line, following))
        return next((each for each in writers if self._is_new_to(each, line)), None)

    def _is_new_to(self, edit: StoredEdit, line: str) -> bool:
        """Return False if the agent read this line and merely wrote it back when it rewrote the whole file."""
        if not edit.is_whole_file:
            return True
        if edit not in self._text_read_before:
            self._text_read_before[edit] = _normalized("".join(self._had_read(edit)))
        return line not in self._text_read_before[edit]
