"""Decide whether a match is relevant enough to give to an agent that did not ask for it.

A ranking always has a first place, however poor, so the thresholds here are absolute.
"""

import math
from collections.abc import Collection, Mapping, Sequence

from memorytalk.base.outline import outline_of
from memorytalk.base.terms import is_mostly_unspaced, is_unspaced, topic_terms
from memorytalk.base.text import tokens_in
from memorytalk.knowledge.recall.excerpts import best_excerpt
from memorytalk.knowledge.recall.finder import Finder, Match
from memorytalk.knowledge.recall.ranker import Question
from memorytalk.knowledge.recall.stems import stem, stems_in

_MOST_TERMS = 64
# Among a handful of documents every word looks common, so rarity is judged as if there were this many more.
_IMAGINED_DOCUMENTS = 50
# A word of the prompt that no document has suggests that the prompt is about something else. That counts fully against
# a match from this many documents on, and less in a smaller index.
_MANY_DOCUMENTS = 1000
_LEAST_UNKNOWN_WEIGHT = 0.3
# Chinese is indexed as pairs of neighbouring characters, most of which are not words. So a pair that no document has
# counts as only this fraction of an unknown word.
_UNKNOWN_PAIR = 0.4
# This is the weight of a word that is not part of the prompt's subject.
_EVERYDAY = 0.4
# Each unit of weight in the shared words adds this to the score, however long the prompt is.
_BONUS_PER_WEIGHT = 0.15

# These thresholds apply to the score for shared words, to the combined score, and to the cosine of a text in another
# script. They let under a tenth of unrelated prompts pass; `benchmarks.ranking` measures that.
_WORDS_THRESHOLD = 0.66
_COMBINED_THRESHOLD = 0.88
ACROSS_SCRIPTS_THRESHOLD = 0.5
# The combined score is the cosine plus this fraction of the score for shared words.
_WORDS_WEIGHT = 0.6
# A text longer than `_LONG_TOKENS` is judged by its best passage; `benchmarks.decisions` measures that.
_LONG_TOKENS, _PASSAGE_TOKENS = 400, 170
# The words that a passage shares with the prompt must weigh this much in total.
_LEAST_RARITY = 0.7
# A word of the prompt that no document has counts this many times as much against a passage as against a short text.
_UNKNOWN_IN_PASSAGE = 5
_PASSAGE_THRESHOLD = 0.555


class Rarities:
    """Weigh each of a prompt's words by how rare it is among `size` texts, and score texts by the words they share.

    A word's rarity is its inverse document frequency, scaled to at most 1. `subject` has the words that say what the
    prompt is about. If it is given, any other word weighs less, and a text loses nothing by lacking that word.
    """

    def __init__(self, frequencies: Mapping[str, int], size: int, subject: Collection[str] | None = None) -> None:
        padded_size = size + _IMAGINED_DOCUMENTS
        subject = frequencies.keys() if subject is None else set(subject)
        self.of = {
            term: math.log(padded_size / (frequency + 0.5))
            / math.log(padded_size / 0.5)
            * (1 if term in subject else _EVERYDAY)
            for term, frequency in frequencies.items()
            if frequency
        }
        self.of_stems = {stem(term): rarity for term, rarity in self.of.items()}
        self._total = sum(self.of.get(term, 0) for term in subject)
        self._subject = set(map(stem, subject))
        unknown_count = sum(_UNKNOWN_PAIR if is_unspaced(term) else 1 for term in subject - self.of.keys())
        self._unknown = unknown_count * min(max(math.log(size + 1, _MANY_DOCUMENTS), _LEAST_UNKNOWN_WEIGHT), 1.0)

    def evidence(self, shared_weight: float, *, unknown_weight: float = 1) -> float:
        """Score a text whose words in common with the prompt weigh `shared_weight` in total.

        The score is their fraction of the prompt's whole weight, plus a bonus that grows with `shared_weight`. The
        bonus lets a text match a long prompt, of which it can share only a small fraction.
        """
        if not shared_weight:
            return 0
        return (
            min(shared_weight / (self._total + unknown_weight * self._unknown), 1) + _BONUS_PER_WEIGHT * shared_weight
        )

    def subject_in(self, text: str) -> dict[str, float]:
        """Return the stems of the subject that a text has, with their rarities."""
        return {each: self.of_stems[each] for each in stems_in(text, self._subject & self.of_stems.keys())}

    def share(self, weight: float) -> float:
        """Return a weight as a fraction of the whole subject's weight.

        The subject counts as weighing at least 1, so that matching only a few common words gives a low fraction.
        """
        return weight / max(self._total + self._unknown, 1)

    def of_short_text(self, text: str) -> float:
        shared_stems = stems_in(text, self.of_stems)
        return self.evidence(sum(rarity for term, rarity in self.of.items() if stem(term) in shared_stems))

    def of_passage(self, text: str) -> float:
        """Score a passage of a long text by the words that it shares with the prompt.

        This is stricter than `of_short_text`, because a long text is likely to contain a couple of the words by chance.
        """
        shared_stems = stems_in(text, self.of_stems)
        weight = sum(self.of_stems[each] for each in shared_stems)
        is_enough = len(shared_stems) > 1 and weight >= _LEAST_RARITY and shared_stems & self._subject
        return self.evidence(weight, unknown_weight=_UNKNOWN_IN_PASSAGE) if is_enough else 0


def clearly_relevant(finder: Finder, question: Question, matches: Sequence[Match]) -> list[Match]:
    """Return the matches that pass the threshold, by shared rare words and, where a model allows it, by cosine."""
    evidence = _evidence(finder, question.text, matches)
    is_query_unspaced = is_mostly_unspaced(question.text)

    def is_relevant(match: Match) -> bool:
        if not (question.has_absolute_cosines and match.meaning):
            return evidence[match.id] >= _WORDS_THRESHOLD
        if match.unspaced != is_query_unspaced and match.meaning >= ACROSS_SCRIPTS_THRESHOLD:
            return True
        return _WORDS_WEIGHT * evidence[match.id] + match.meaning >= _COMBINED_THRESHOLD

    return list(filter(is_relevant, matches))


def _evidence(finder: Finder, prompt: str, matches: Sequence[Match]) -> dict[int, float]:
    """Score each match by the rare words that it shares with the prompt, and return the scores by document id."""
    if not matches:
        return {}
    rarities = Rarities(finder.frequencies(topic_terms(prompt)[:_MOST_TERMS]), finder.size())

    def evidence_for(match: Match) -> float:
        if tokens_in(text := finder.text(match)) <= _LONG_TOKENS:
            return rarities.of_short_text(finder.own_words(match))
        part = best_excerpt(outline_of(text).sections, rarities.of_stems, _PASSAGE_TOKENS)
        # Rescale the score, so that a passage at its own threshold is at `_WORDS_THRESHOLD`.
        return rarities.of_passage(f"{match.title} {part.heading} {part.text}") * _WORDS_THRESHOLD / _PASSAGE_THRESHOLD

    return {match.id: evidence_for(match) for match in matches}
