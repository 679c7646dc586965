"""Whether a match is good enough to be given unasked. A ranking always has a winner, so this bar is absolute."""

import math
from collections.abc import Mapping, Sequence

from memorytalk.base.terms import is_mostly_unspaced, is_unspaced, telling_terms
from memorytalk.base.text import tokens_in
from memorytalk.knowledge.recall.excerpts import best_excerpt, stem, stems
from memorytalk.knowledge.recall.finder import Finder, Match
from memorytalk.knowledge.recall.ranking import Question

_MOST_TERMS = 64
# Among a handful of documents every word looks common, so rarity is judged as if there were this many more.
_IMAGINED_DOCUMENTS = 50
# From about this many documents on, a word that none of them has is a sign that the prompt is about something else.
_MANY_DOCUMENTS = 1000
# Most pairs of neighbouring Chinese characters are not words, so one that is found nowhere says less.
_UNKNOWN_PAIR = 0.4

# Set so that under a tenth of unrelated prompts pass; `benchmarks.ranking` measures that.
_WORDS_BAR, _BOTH_BAR, ACROSS_SCRIPTS_BAR = 0.66, 0.88, 0.5
# A longer text is judged by its best passage; `benchmarks.decisions` measures that.
_LONG_TOKENS, _LEAST_RARITY, _UNKNOWN_IN_PASSAGE, PASSAGE_BAR = 400, 0.7, 5, 0.555


class Rarities:
    """How much each of a prompt's words says, by how many of `size` texts have it."""

    def __init__(self, frequencies: Mapping[str, int], size: int) -> None:
        imagined = size + _IMAGINED_DOCUMENTS
        self.of = {
            term: math.log(imagined / (frequency + 0.5)) / math.log(imagined / 0.5)
            for term, frequency in frequencies.items()
            if frequency
        }
        self.of_stems = {stem(term): rarity for term, rarity in self.of.items()}
        unknown = sum(_UNKNOWN_PAIR if is_unspaced(term) else 1 for term in frequencies.keys() - self.of.keys())
        self._unknown = unknown * min(max(math.log(size + 1, _MANY_DOCUMENTS), 0.3), 1.0)

    def evidence(self, shared: float, *, unknown_weight: float = 1) -> float:
        """A text's share of the prompt's rare words, and a little for each one, so that a long prompt can pass."""
        return shared and shared / (sum(self.of.values()) + unknown_weight * self._unknown) + 0.15 * shared

    def of_passage(self, text: str) -> float:
        """Stricter than for a short card: somewhere in a long text, any two words meet."""
        shared = [self.of_stems[term] for term in stems(text) & self.of_stems.keys()]
        is_enough = len(shared) > 1 and sum(shared) >= _LEAST_RARITY
        return self.evidence(sum(shared), unknown_weight=_UNKNOWN_IN_PASSAGE) if is_enough else 0


def clearly_relevant(finder: Finder, question: Question, matches: Sequence[Match]) -> list[Match]:
    evidence, unspaced = _evidence(finder, question.text, matches), is_mostly_unspaced(question.text)

    def convinces(match: Match) -> bool:
        if not (question.has_absolute_cosines and match.meaning):
            return evidence[match.id] >= _WORDS_BAR
        if match.unspaced != unspaced and match.meaning >= ACROSS_SCRIPTS_BAR:
            return True
        return 0.6 * evidence[match.id] + match.meaning >= _BOTH_BAR

    return list(filter(convinces, matches))


def _evidence(finder: Finder, prompt: str, matches: Sequence[Match]) -> dict[int, float]:
    if not matches:
        return {}
    rarities = Rarities({term: finder.frequency(term) for term in telling_terms(prompt)[:_MOST_TERMS]}, finder.size())
    shared = dict.fromkeys((match.id for match in matches), 0.0)
    for term, rarity in rarities.of.items():
        for holder in finder.holding([term], shared):
            shared[holder] += rarity

    def of(match: Match) -> float:
        if tokens_in(text := finder.text(match)) <= _LONG_TOKENS:
            return rarities.evidence(shared[match.id])
        part = best_excerpt(text, rarities.of_stems)
        return rarities.of_passage(f"{match.title} {part.heading} {part.text}") * _WORDS_BAR / PASSAGE_BAR

    return {match.id: of(match) for match in matches}
