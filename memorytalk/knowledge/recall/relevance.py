"""Whether a match is good enough to be given unasked. A ranking always has a winner, so this bar is absolute."""

import math
from collections.abc import Sequence

from memorytalk.knowledge.recall.finder import Finder, Match
from memorytalk.knowledge.recall.ranking import Question
from memorytalk.knowledge.recall.terms import is_mostly_unspaced, is_unspaced, telling_terms

_MOST_TERMS = 64
# Among a handful of documents every word looks common, so rarity is judged as if there were this many more.
_IMAGINED_DOCUMENTS = 50
# From about this many documents on, a word that none of them has is a sign that the prompt is about something else.
_MANY_DOCUMENTS = 1000
# Most pairs of neighbouring Chinese characters are not words, so one that is found nowhere says less.
_UNKNOWN_PAIR = 0.4

# Set so that under a tenth of unrelated prompts pass; `benchmarks.ranking` measures that.
_WORDS_BAR, _BOTH_BAR, _ACROSS_SCRIPTS_BAR = 0.66, 0.88, 0.5


def clearly_relevant(finder: Finder, question: Question, matches: Sequence[Match]) -> list[Match]:
    evidence, unspaced = _evidence(finder, question.text, matches), is_mostly_unspaced(question.text)

    def convinces(match: Match) -> bool:
        if not (question.has_absolute_cosines and match.meaning):
            return evidence[match.id] >= _WORDS_BAR
        if match.unspaced != unspaced and match.meaning >= _ACROSS_SCRIPTS_BAR:
            return True
        return 0.6 * evidence[match.id] + match.meaning >= _BOTH_BAR

    return list(filter(convinces, matches))


def _evidence(finder: Finder, text: str, matches: Sequence[Match]) -> dict[int, float]:
    """Each match's share of the text's rare words, and a little for each one, so that a long prompt can pass."""
    if not matches:
        return {}
    size, shared = finder.size(), dict.fromkeys((match.id for match in matches), 0.0)
    imagined, total = size + _IMAGINED_DOCUMENTS, 0.0
    unknown = min(max(math.log(size, _MANY_DOCUMENTS), 0.3), 1.0)
    for term in telling_terms(text)[:_MOST_TERMS]:
        if not (frequency := finder.frequency(term)):
            total += unknown * (_UNKNOWN_PAIR if is_unspaced(term) else 1)
            continue
        rarity = math.log(imagined / (frequency + 0.5)) / math.log(imagined / 0.5)
        total += rarity
        for holder in finder.holding([term], shared):
            shared[holder] += rarity
    return {holder: weight and weight / total + 0.15 * weight for holder, weight in shared.items()}
