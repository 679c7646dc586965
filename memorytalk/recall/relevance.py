"""Whether a match is good enough to be given unasked. A ranking always has a winner, so this bar is absolute."""

import math
from collections.abc import Sequence

from memorytalk.recall.finder import Finder, Match
from memorytalk.recall.ranking import Question
from memorytalk.recall.terms import is_unspaced, telling_terms

# Among a handful of documents every word looks common, so rarity is judged as if there were this many more.
_IMAGINED_DOCUMENTS = 50
# Most pairs of neighbouring Chinese characters are not words, so one that is found nowhere says little.
_UNKNOWN_PAIR_WEIGHT = 0.4
_MOST_TERMS = 64


def clearly_relevant(finder: Finder, question: Question, matches: Sequence[Match]) -> list[Match]:
    """The matches that share enough of the query's rare words."""
    if not matches:
        return []
    total, ids = finder.size() + _IMAGINED_DOCUMENTS, [match.id for match in matches]
    weights, holders = {}, {}
    for term in telling_terms(question.text)[:_MOST_TERMS]:
        frequency = finder.frequency(term)
        rarity = math.log(total / (frequency + 0.5)) / math.log(total / 0.5)
        weights[term] = _UNKNOWN_PAIR_WEIGHT if not frequency and is_unspaced(term) else rarity
        holders[term] = finder.holding([term], ids) if frequency else set()

    def convinces(match: Match) -> bool:
        shared = [weight for term, weight in weights.items() if match.id in holders[term]]
        coverage = sum(shared) / sum(weights.values()) if shared else 0
        return coverage >= 0.4 or (len(shared) >= 2 and coverage >= 0.25) or sum(shared) >= 2.2

    return list(filter(convinces, matches))
