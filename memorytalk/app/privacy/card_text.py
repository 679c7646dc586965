"""Recognise text that was copied from a card.

A card is a statement in the team's knowledge. A task's goal often shares a few words with related cards, so only a
passage counts as copied: a long run of words, or a whole sentence.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import accumulate

from memorytalk.base.masking.values import Span
from memorytalk.works.trace.withheld import spans_of, words_in

# These lengths are in words. A Chinese or Japanese character counts as half a word.
_RUN_WORDS = 7
_MIN_SENTENCE_WORDS = 4
_SENTENCE_END = re.compile(r"[.!?](?!\S)|[\n。！？]")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)


class CardText:
    """This has the hashes of some cards' passages in a sorted array, which is small enough to stay in memory."""

    def __init__(self, cards: Iterable[tuple[str, str]]) -> None:
        """Take each card as a title and a body. Titles and code are left out, since both are meant to be repeated."""
        hashes = array("q")
        for title, body in cards:
            hashes.extend(_hashes(body) - _hashes("\n".join([title, *_CODE.findall(body)]), with_openings=False))
        self._hashes = array("q", sorted(hashes))

    def spans(self, text: str, *, but_for: Set[int] = frozenset()) -> list[Span]:
        """Return the spans of `text` that were copied from a card, ignoring the passages hashed in `but_for`."""
        words = words_in(text)
        matches = self._matches(_folded(words))
        return spans_of(
            words, {position for passage, positions in matches if passage not in but_for for position in positions}
        )

    def passages_in(self, text: str) -> set[int]:
        """Return the hashes of the cards' passages that occur in `text`."""
        return {passage for passage, _ in self._matches(_folded(words_in(text)))}

    def _matches(self, words: Sequence[str]) -> Iterator[tuple[int, range]]:
        for start in range(len(words) - _MIN_SENTENCE_WORDS + 1):
            if self._has(_opening(words[start : start + _MIN_SENTENCE_WORDS])):
                # A run of Chinese characters, which count as half a word each, is twice as long.
                for end in range(start + _MIN_SENTENCE_WORDS, min(start + 2 * _RUN_WORDS, len(words)) + 1):
                    if self._has(passage := hash(tuple(words[start:end]))):
                        yield passage, range(start, end)

    def _has(self, value: int) -> bool:
        at = bisect_left(self._hashes, value)
        return at < len(self._hashes) and self._hashes[at] == value


def _hashes(text: str, *, with_openings: bool = True) -> set[int]:
    passages = list(_passages(text))
    return {hash(tuple(each)) for each in passages} | {_opening(each) for each in passages if with_openings}


def _passages(text: str) -> Iterator[list[str]]:
    """Yield every run of `_RUN_WORDS` words, and every shorter sentence of at least `_MIN_SENTENCE_WORDS` words."""
    words = _folded(words_in(text))
    cumulative_lengths = [0, *accumulate(map(_length, words))]
    for start in range(len(words)):
        if (end := bisect_left(cumulative_lengths, cumulative_lengths[start] + _RUN_WORDS)) <= len(words):
            yield words[start:end]
    for sentence in (_folded(words_in(each)) for each in (text, *_SENTENCE_END.split(text))):
        if _MIN_SENTENCE_WORDS <= sum(map(_length, sentence)) < _RUN_WORDS:
            yield sentence


def _opening(words: Sequence[str]) -> int:
    """Hash a passage's first words. Looking up this hash rules out most positions in a text in one step."""
    return hash(" ".join(words[:_MIN_SENTENCE_WORDS]))


def _length(word: str) -> float:
    return 0.5 if "\u3040" <= word[0] <= "\u9fff" else 1


def _folded(words: Iterable[re.Match[str]]) -> list[str]:
    return [word[0].casefold() for word in words]
