"""The sources that match one query, best first."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, get_args

from memorytalk.base.sources.documents import is_document
from memorytalk.base.terms import is_mostly_unspaced, telling_terms
from memorytalk.base.values.sources import SourceKind
from memorytalk.knowledge.recall.relevance import ACROSS_SCRIPTS_BAR, Rarities

OURS = "project IN (SELECT value FROM json_each(?))"
_MOST_TERMS, _CANDIDATES = 48, 30
_THROUGH_COMMITS = 0.4

Ranked = list[tuple[Any, float]]


class Ranking:
    """`cosines` are those of the documents that have a vector."""

    def __init__(
        self,
        db: sqlite3.Connection,
        query: str,
        projects: Collection[str],
        viewer: str | None,
        cosines: Mapping[int, float],
    ) -> None:
        self._db, self._viewer, self._cosines, self._unspaced = db, viewer, cosines, is_mostly_unspaced(query)
        self.projects = json.dumps(list(projects))
        size = db.execute(f"SELECT count(*) FROM sources WHERE {OURS}", [self.projects]).fetchone()[0]
        terms = telling_terms(query)[:_MOST_TERMS] if size else []
        self.rarities = Rarities({term: self._frequency(term) for term in terms}, size)
        self.by_kind = self._rankings()

    def _frequency(self, term: str) -> int:
        sql = (
            "SELECT count(*) FROM {0}_terms CROSS JOIN sources ON id = {0}_terms.rowid WHERE {0}_terms MATCH ? AND {1}"
        )
        counts = (
            self._db.execute(sql.format(kind, OURS), [f'"{term}"', self.projects]) for kind in get_args(SourceKind)
        )
        return sum(count.fetchone()[0] for count in counts)

    def _rankings(self) -> dict[SourceKind, Ranked]:
        ranked = {kind: self._by_words(kind) for kind in get_args(SourceKind)}
        worded = {row["id"] for row, _ in ranked["document"]}
        documents = ranked["document"] + [(row, 1) for row in self._in_another_script() if row["id"] not in worded]
        votes = self.votes(ranked["commit"], among={row["name"] for row, _ in documents})
        # One whose vector is yet to be made must not lose by that.
        usual = sum(self._cosines.get(each, 0) for each in worded) / (len(worded & self._cosines.keys()) or 1)
        raised = [
            (row, score + row["weight"] * (_THROUGH_COMMITS * votes[row["name"]] + self._cosines.get(row["id"], usual)))
            for row, score in documents
        ]
        return ranked | {"document": sorted(raised, key=lambda each: -each[1])}

    def _by_words(self, kind: SourceKind) -> Ranked:
        if not (terms := " OR ".join(f'"{term}"' for term in self.rarities.of)):
            return []
        sql = f"""SELECT sources.*, -bm25({kind}_terms, 3, 1) * iif(weight, weight, 1) AS score
                  FROM {kind}_terms CROSS JOIN sources ON id = {kind}_terms.rowid
                  WHERE {kind}_terms MATCH ? AND {OURS} AND (owner IS NULL OR owner = ?)
                  ORDER BY score DESC LIMIT {_CANDIDATES}"""
        rows = self._db.execute(sql, [terms, self.projects, self._viewer]).fetchall()
        return [(row, row["score"] / rows[0]["score"]) for row in rows]

    def _in_another_script(self) -> list[Any]:
        near = [source for source, cosine in self._cosines.items() if cosine >= ACROSS_SCRIPTS_BAR]
        rows = self._db.execute(
            "SELECT * FROM sources WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(near)]
        )
        return list(filter(self.matches_by_meaning_alone, rows))

    def matches_by_meaning_alone(self, row: Any) -> bool:
        is_near = self._cosines.get(row["id"], 0) >= ACROSS_SCRIPTS_BAR
        return is_near and is_mostly_unspaced(row["title"]) != self._unspaced

    def votes(
        self, commits: Iterable[tuple[Any, float]], among: Collection[str] | None = None
    ) -> defaultdict[str, float]:
        """A commit speaks for the documents that it changed. The most that one gets is 1."""
        votes: defaultdict[str, float] = defaultdict(float)
        for commit, score in commits:
            for file in (files := self.files_of(commit)):
                if is_document(file) if among is None else file in among:
                    votes[file] += score**2 / math.sqrt(len(files))
        most = max(votes.values(), default=1)
        return defaultdict(float, {file: vote / most for file, vote in votes.items()})

    def files_of(self, row: Any) -> list[str]:
        return [each[0] for each in self._db.execute("SELECT file FROM files WHERE source = ?", [row["id"]])]
