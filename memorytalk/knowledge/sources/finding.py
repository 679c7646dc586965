"""Ranking sources by words, and judging whether the best are worth giving unasked."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from memorytalk.base.values.sources import SourceKind
from memorytalk.knowledge.recall.excerpts import best_excerpt, stem, stems
from memorytalk.knowledge.recall.terms import is_unspaced, telling_terms
from memorytalk.knowledge.sources.documents import without_language

_OURS = "project IN (SELECT value FROM json_each(?))"
_MOST_TERMS, _CANDIDATES = 48, 30
_MOST: dict[SourceKind, int] = {"document": 5, "commit": 2, "conversation": 2}
# Among a handful of texts every word looks common, so rarity is judged as if there were this many more.
_IMAGINED = 50
# `benchmarks.decisions` measures what these let through.
_BAR, _LEAST_RARITY, _UNKNOWN = 0.52, 0.7, 5
_NEAR_THE_BEST, _THROUGH_COMMITS = 0.5, 0.4


@dataclass(frozen=True)
class Found:
    row: Any
    text: str
    heading: str
    score: float
    evidence: float


class Finder:
    def __init__(
        self,
        db: sqlite3.Connection,
        query: str,
        projects: Collection[str],
        viewer: str | None,
        admits: Callable[[Any], bool],
    ) -> None:
        self._db, self._projects, self._viewer, self._admits = db, json.dumps(list(projects)), viewer, admits
        self._terms = telling_terms(query)[:_MOST_TERMS]
        self._rarity = self._rarities()

    def best(self) -> list[list[Found]]:
        """Of each kind."""
        if not self._rarity:
            return []
        ranked = {kind: self._ranked(kind) for kind in get_args(SourceKind)}
        ranked["document"] = self._with_votes(ranked["document"], ranked["commit"])
        return [found for kind, rows in ranked.items() if (found := self._read(rows, _MOST[kind]))]

    def convincing(self) -> list[list[Found]]:
        """A ranking always has a winner, so the bar is absolute. Once one of a kind passes, those near it come too."""
        kinds = [found for found in self.best() if max(each.evidence for each in found) >= _BAR]
        return sorted(kinds, key=lambda found: -max(each.evidence for each in found))

    def _rarities(self) -> dict[str, float]:
        size = self._db.execute(f"SELECT count(*) FROM sources WHERE {_OURS}", [self._projects]).fetchone()[0]
        rarity, self._unknown = {}, 0.0
        for term in self._terms if size else ():
            if frequency := sum(self._frequency(term, kind) for kind in get_args(SourceKind)):
                rarity[stem(term)] = math.log((size + _IMAGINED) / (frequency + 0.5)) / math.log(
                    (size + _IMAGINED) / 0.5
                )
            else:  # The more is known, the more a word that nothing has says that the prompt is about something else.
                self._unknown += min(max(math.log(size + 1, 1000), 0.3), 1) * (0.4 if is_unspaced(term) else 1)
        return rarity

    def _frequency(self, term: str, kind: SourceKind) -> int:
        holders = f"{kind}_terms CROSS JOIN sources ON id = {kind}_terms.rowid WHERE {kind}_terms MATCH ?"
        return int(
            self._db.execute(f"SELECT count(*) FROM {holders} AND {_OURS}", [f'"{term}"', self._projects]).fetchone()[0]
        )

    def _ranked(self, kind: SourceKind) -> list[tuple[Any, float]]:
        sql = f"""SELECT sources.*, -bm25({kind}_terms, 3, 1) * iif(weight, weight, 1) AS score
                  FROM {kind}_terms CROSS JOIN sources ON id = {kind}_terms.rowid
                  WHERE {kind}_terms MATCH ? AND {_OURS} AND (owner IS NULL OR owner = ?)
                  ORDER BY score DESC LIMIT {_CANDIDATES}"""
        rows = self._db.execute(
            sql, [" OR ".join(f'"{term}"' for term in self._terms), self._projects, self._viewer]
        ).fetchall()
        return [(row, row["score"] / rows[0]["score"]) for row in rows]

    def _with_votes(
        self, documents: Sequence[tuple[Any, float]], commits: Sequence[tuple[Any, float]]
    ) -> list[tuple[Any, float]]:
        """A commit that matches speaks for the documents that it changed."""
        votes: Counter[str] = Counter()
        for commit, score in commits:
            files = [row[0] for row in self._db.execute("SELECT file FROM files WHERE source = ?", [commit["id"]])]
            votes.update(dict.fromkeys(files, score**2 / math.sqrt(len(files) or 1)))
        most = max((votes[row["name"]] for row, _ in documents), default=0) or 1
        raised = [
            (row, score + _THROUGH_COMMITS * row["weight"] * votes[row["name"]] / most) for row, score in documents
        ]
        return sorted(raised, key=lambda each: -each[1])

    def _read(self, ranked: Sequence[tuple[Any, float]], most: int) -> list[Found]:
        found: dict[str, Found] = {}
        for row, score in ((row, score) for row, score in ranked if row["weight"] and self._admits(row)):
            if len(found) == most or (found and score < _NEAR_THE_BEST * next(iter(found.values())).score):
                break
            text = self._db.execute("SELECT text FROM texts WHERE id = ?", [row["id"]]).fetchone()[0]
            whole = Found(row, text, "", score, 0)
            if row["kind"] == "document":
                excerpt = best_excerpt(text, self._rarity)
                whole = replace(whole, text=excerpt.text, heading=excerpt.heading)
            evidence = self._evidence(f"{row['title']} {whole.heading} {whole.text}")
            found.setdefault(
                without_language(row["name"]) if row["kind"] == "document" else row["name"],
                replace(whole, evidence=evidence),
            )
        return list(found.values())

    def _evidence(self, text: str) -> float:
        """Its share of the prompt's rare words, and a little for each one, so that a long prompt can pass."""
        shared = [self._rarity[term] for term in stems(text) & self._rarity.keys()]
        if len(shared) < 2 or sum(shared) < _LEAST_RARITY:
            return 0
        return sum(shared) / (sum(self._rarity.values()) + _UNKNOWN * self._unknown) + 0.15 * sum(shared)
