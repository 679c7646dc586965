"""Build FTS5 expressions that select the documents worth scoring, when a query's words are in thousands of them."""

from collections.abc import Iterable, Mapping
from itertools import combinations

# In `shortlist`, this many terms after the rare ones are combined into pairs.
_PAIRED_TERMS = 3
# In `in_groups`, the rare terms may match this many documents in total.
_RARE_DOCUMENTS = 500
# A group of common terms grows until about this many documents would have all its terms by chance.
_GROUP_DOCUMENTS = 30
_LARGEST_GROUP = 6


def any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term[:-1]}"*' if term.endswith("*") else f'"{term}"' for term in terms)


def all_of(terms: Iterable[str]) -> str:
    return f"({' AND '.join(any_of([term]) for term in terms)})"


def rarest_first(counts: Mapping[str, int]) -> list[str]:
    """Sort terms from the rarest to the commonest, leaving out those that no document has."""
    return sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)


def shortlist(counts: Mapping[str, int], *, least: int, most: int) -> str | None:
    """Return an FTS5 expression for the documents with a rare term, or with two of the next rarest terms.

    `counts` has the number of documents for each term. Starting from the rarest, terms count as rare for as long as
    they match at most `most` documents in total, and in any case until they match `least`. Return None if all terms are
    rare, which means that every match should be scored.
    """
    terms = rarest_first(counts)
    total = 0
    for place, term in enumerate(terms):
        if total >= least and total + counts[term] > most:
            pairs = combinations(terms[place : place + _PAIRED_TERMS], 2)
            return " OR ".join([any_of(terms[:place]), *map(all_of, pairs)])
        total += counts[term]
    return None


def in_groups(counts: Mapping[str, int], size: int) -> str:
    """Return an FTS5 expression for the documents that may repeat a text with these terms.

    `counts` has the number of documents for each term, out of `size` in all. A rare term is enough for a match. Common
    terms are put into groups, and a document must have every term of a group. Few documents do so by chance, so the
    number of matches stays small whatever the vocabulary.
    """
    groups: list[list[str]] = []
    total_matches, expected_matches = 0, 0.0
    for term in rarest_first(counts):
        total_matches += counts[term]
        if total_matches <= _RARE_DOCUMENTS:
            groups.append([term])
        elif expected_matches > _GROUP_DOCUMENTS and len(groups[-1]) < _LARGEST_GROUP:
            groups[-1].append(term)
            expected_matches *= counts[term] / size
        else:
            groups.append([term])
            expected_matches = counts[term]
    if expected_matches > _GROUP_DOCUMENTS and len(groups) > 1 and len(groups[-1]) < len(groups[-2]):
        groups.pop()  # The leftover group has too few of the commonest terms to be selective.
    return " OR ".join(map(all_of, groups))
