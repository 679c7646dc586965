"""Which documents are worth scoring, when a query's common words are in thousands of them."""

from collections.abc import Iterable, Mapping
from itertools import combinations

_PAIRED_TERMS = 3


def any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term[:-1]}"*' if term.endswith("*") else f'"{term}"' for term in terms)


def rarest_first(counts: Mapping[str, int]) -> list[str]:
    """The terms that some document has."""
    return sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)


def shortlist(counts: Mapping[str, int], *, least: int, most: int) -> str | None:
    """An FTS5 expression for the documents with a rare term, or with two of the next rarest. None means all.

    Terms are rare while they have at most `most` documents between them, or too few to fill a page of `least`.
    """
    terms, total = rarest_first(counts), 0
    for place, term in enumerate(terms):
        if total >= least and total + counts[term] > most:
            pairs = combinations(terms[place : place + _PAIRED_TERMS], 2)
            return " OR ".join([any_of(terms[:place]), *(f'("{one}" AND "{other}")' for one, other in pairs)])
        total += counts[term]
    return None
