"""Explicit search. It crosses projects and kinds."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from memorytalk.actor import Actor
from memorytalk.memories.store import ANY, Filter
from memorytalk.metas.paths import ORIGIN, Address
from memorytalk.metas.store import Metas
from memorytalk.models.recall import FoundMemories, Hit, Mode, SearchResult
from memorytalk.recall.documents import Documents, Finder, Scope
from memorytalk.recall.rounds import ROUNDS
from memorytalk.recall.terms import normal, query_terms
from memorytalk.text import one_line, shorten
from memorytalk.users.accounts import Accounts

_SNIPPET = 160
_NO_LAYER = ""


class Search:
    def __init__(self, documents: Documents, metas: Metas, accounts: Accounts) -> None:
        self._documents, self._metas, self._accounts = documents, metas, accounts

    def __call__(self, query: str, *, limit: int, layer: str | None = None) -> SearchResult:
        only = self._metas.layers.get(layer).name if layer else None
        pattern = _pattern(query)

        def find(finder: Finder) -> tuple[list[Hit], list[Hit]]:
            def among(*layers: str) -> list[Hit]:
                return [_hit(row, finder.text(row), pattern) for row in finder.ranked(query, Scope(layers), limit)]

            return (among(only), []) if only else (among(_NO_LAYER, *self._metas.layers.known), among(ROUNDS))

        found, rounds = self._documents.query(find)
        hits = [self._located(hit) for hit in found]
        best = hits[0].score if hits else 1.0
        hits = sorted(hits if layer else hits + self._people(query, best), key=lambda hit: -hit.score)
        hits = _page(hits, rounds, limit)
        return SearchResult(query=query, hits=hits, counts=Counter(hit.kind for hit in hits))

    def memories(
        self, query: str, wanted: Filter = ANY, *, limit: int, mode: Mode | None = None, by: Actor
    ) -> FoundMemories:
        return FoundMemories(memories=[], mode_used="keyword")

    def _located(self, hit: Hit) -> Hit:
        if hit.layer is None:
            return hit
        location = Address(hit.layer, hit.id).location
        main = None if hit.layer == ORIGIN else self._metas.layers.known[hit.layer].main_file
        return replace(hit, file=f"{location}/{main}" if main else location)

    def _people(self, query: str, best: float) -> list[Hit]:
        """Few enough to look through. Someone named exactly comes first, a part of a name last."""
        wanted, hits = normal(query).casefold().strip(), []
        for user in self._accounts.all():
            names = [normal(name).casefold() for name in (user.name, user.display_name, user.email)]
            if wanted and any(wanted in name for name in names):
                score = best * 2 if wanted in names else 0.0
                hits.append(
                    Hit(
                        kind="user", id=user.name, title=user.display_name or user.name, snippet=user.email, score=score
                    )
                )
        return hits


def _page(hits: list[Hit], rounds: list[Hit], limit: int) -> list[Hit]:
    """Rounds far outnumber the rest, so they come last, and can win only a fifth of a page from it."""
    safe = hits[: limit - limit // 5]
    contested = sorted(hits[len(safe) :] + rounds, key=lambda hit: -hit.score)[: limit - len(safe)]
    return sorted(safe + contested, key=lambda hit: hit.kind == "round")


def _pattern(query: str) -> re.Pattern[str]:
    """Matches the query's terms, longest first; a long word by its start, since the index has stemmed it."""
    terms = sorted(query_terms(query)[:64] or [query], key=len, reverse=True)
    return re.compile("|".join(re.escape(term[: max(4, len(term) - 3)]) for term in terms), re.IGNORECASE)


def _hit(row: Any, text: str, pattern: re.Pattern[str]) -> Hit:
    match = pattern.search(text)
    start = max(text.rfind("\n", 0, match.start()) + 1, match.start() - _SNIPPET // 4) if match else 0
    lead = "…" if start and text[start - 1] != "\n" else ""
    is_round = row["layer"] == ROUNDS
    return Hit(
        kind=row["kind"],
        id=row["key"],
        title=shorten(text) if is_round else one_line(row["title"]),
        snippet=lead + shorten(text[start : start + _SNIPPET * 4], _SNIPPET),
        score=row["score"],
        layer=None if is_round else row["layer"] or None,
        line=text.count("\n", 0, start) + 1 if match and row["layer"] == ORIGIN else None,
        status=row["status"] or None,
    )
