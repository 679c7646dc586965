"""Ranking sources, and judging whether the best are worth giving unasked."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from memorytalk.base.values.sources import SourceKind
from memorytalk.knowledge.recall.excerpts import Excerpt, best_excerpt
from memorytalk.knowledge.recall.relevance import ACROSS_SCRIPTS_BAR, PASSAGE_BAR, Rarities
from memorytalk.knowledge.recall.terms import is_mostly_unspaced, telling_terms
from memorytalk.knowledge.sources.documents import is_document, without_language

_OURS = "project IN (SELECT value FROM json_each(?))"
_MOST_TERMS, _CANDIDATES = 48, 30
_MOST: dict[SourceKind, int] = {"document": 5, "commit": 2, "conversation": 2}
# `benchmarks.decisions` measures what these let through.
_NEAR_THE_BEST, _THROUGH_COMMITS, _THROUGH_FILES = 0.5, 0.4, 0.6
_MOST_AT_A_FILE, _BAR_AT_A_FILE = 3, 0.2
# A document that names more files than this is a map of them, and says little about any one.
_FEW_FILES = 5

Ranked = list[tuple[Any, float]]


@dataclass(frozen=True)
class Found:
    row: Any
    text: str
    heading: str
    score: float
    evidence: float


@dataclass(frozen=True)
class Reach:
    """The sources that one reader may be given."""

    projects: Collection[str]
    viewer: str | None
    admits: Callable[[Any], bool]


class Finder:
    """`cosines` are those of the documents that have a vector."""

    def __init__(self, db: sqlite3.Connection, query: str, reach: Reach, cosines: Mapping[int, float]) -> None:
        self._db, self._reach, self._projects, self._cosines = db, reach, json.dumps(list(reach.projects)), cosines
        self._unspaced = is_mostly_unspaced(query)
        size = db.execute(f"SELECT count(*) FROM sources WHERE {_OURS}", [self._projects]).fetchone()[0]
        terms = telling_terms(query)[:_MOST_TERMS] if size else []
        self._rarities = Rarities({term: self._frequency(term) for term in terms}, size)

    def best(self) -> list[list[Found]]:
        """Of each kind."""
        return [found for kind, rows in self._rankings().items() if (found := self._read(rows, _MOST[kind]))]

    def convincing(self) -> list[list[Found]]:
        """A ranking always has a winner, so the bar is absolute. Once one of a kind passes, those near it come too."""
        kinds = [found for found in self.best() if max(each.evidence for each in found) >= PASSAGE_BAR]
        return sorted(kinds, key=lambda found: -max(each.evidence for each in found))

    def linked_to(self, files: Collection[str]) -> list[Found]:
        """What is about these files and little else, and what is linked to them and also matches the query."""
        sql = f"""SELECT sources.*, file FROM files CROSS JOIN sources ON id = source
                  WHERE file IN (SELECT value FROM json_each(?)) AND {_OURS} ORDER BY id DESC LIMIT 200"""
        if not (naming := self._db.execute(sql, [json.dumps(list(files)), self._projects]).fetchall()):
            return []
        votes, named = self._votes((row, 1) for row in naming if row["kind"] == "commit"), {row["id"] for row in naming}
        matching = [
            (row, score + _THROUGH_FILES * (1 if row["id"] in named else votes[row["name"]]))
            for ranked in self._rankings().values()
            for row, score in ranked
            if (row["id"] in named or votes.get(row["name"])) and row["name"] not in files
        ]
        found = self._read(
            sorted(matching, key=lambda each: (each[0]["kind"] != "document", -each[1])), _MOST_AT_A_FILE
        )
        about = [
            self._passage(row, 1, {row["file"].casefold(): 1})
            for row in naming
            if row["kind"] == "document" and row["weight"] == 1 and self._reach.admits(row)
            if len(self._files_of(row)) <= _FEW_FILES and all(row["id"] != each.row["id"] for each in found)
        ]
        return [*(each for each in found if each.evidence >= _BAR_AT_A_FILE), *about][:_MOST_AT_A_FILE]

    def _frequency(self, term: str) -> int:
        sql = (
            "SELECT count(*) FROM {0}_terms CROSS JOIN sources ON id = {0}_terms.rowid WHERE {0}_terms MATCH ? AND {1}"
        )
        counts = (self._db.execute(sql.format(kind, _OURS), [f'"{term}"', self._projects]) for kind in _MOST)
        return sum(count.fetchone()[0] for count in counts)

    def _rankings(self) -> dict[SourceKind, Ranked]:
        ranked = {kind: self._by_words(kind) for kind in get_args(SourceKind)}
        worded = {row["id"] for row, _ in ranked["document"]}
        documents = ranked["document"] + [(row, 1) for row in self._in_another_script() if row["id"] not in worded]
        votes = self._votes(ranked["commit"], among={row["name"] for row, _ in documents})
        # One whose vector is yet to be made must not lose by that.
        usual = sum(self._cosines.get(each, 0) for each in worded) / (len(worded & self._cosines.keys()) or 1)
        raised = [
            (row, score + row["weight"] * (_THROUGH_COMMITS * votes[row["name"]] + self._cosines.get(row["id"], usual)))
            for row, score in documents
        ]
        return ranked | {"document": sorted(raised, key=lambda each: -each[1])}

    def _by_words(self, kind: SourceKind) -> Ranked:
        if not (terms := " OR ".join(f'"{term}"' for term in self._rarities.of)):
            return []
        sql = f"""SELECT sources.*, -bm25({kind}_terms, 3, 1) * iif(weight, weight, 1) AS score
                  FROM {kind}_terms CROSS JOIN sources ON id = {kind}_terms.rowid
                  WHERE {kind}_terms MATCH ? AND {_OURS} AND (owner IS NULL OR owner = ?)
                  ORDER BY score DESC LIMIT {_CANDIDATES}"""
        rows = self._db.execute(sql, [terms, self._projects, self._reach.viewer]).fetchall()
        return [(row, row["score"] / rows[0]["score"]) for row in rows]

    def _in_another_script(self) -> list[Any]:
        near = [source for source, cosine in self._cosines.items() if cosine >= ACROSS_SCRIPTS_BAR]
        rows = self._db.execute(
            "SELECT * FROM sources WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(near)]
        )
        return list(filter(self._matches_by_meaning_alone, rows))

    def _matches_by_meaning_alone(self, row: Any) -> bool:
        is_near = self._cosines.get(row["id"], 0) >= ACROSS_SCRIPTS_BAR
        return is_near and is_mostly_unspaced(row["title"]) != self._unspaced

    def _votes(
        self, commits: Iterable[tuple[Any, float]], among: Collection[str] | None = None
    ) -> defaultdict[str, float]:
        """A commit speaks for the documents that it changed. The most that one gets is 1."""
        votes: defaultdict[str, float] = defaultdict(float)
        for commit, score in commits:
            for file in (files := self._files_of(commit)):
                if is_document(file) if among is None else file in among:
                    votes[file] += score**2 / math.sqrt(len(files))
        most = max(votes.values(), default=1)
        return defaultdict(float, {file: vote / most for file, vote in votes.items()})

    def _files_of(self, row: Any) -> list[str]:
        return [each[0] for each in self._db.execute("SELECT file FROM files WHERE source = ?", [row["id"]])]

    def _read(self, ranked: Ranked, most: int) -> list[Found]:
        found: dict[str, Found] = {}
        for row, score in ((row, score) for row, score in ranked if row["weight"] and self._reach.admits(row)):
            if len(found) == most or (found and score < _NEAR_THE_BEST * next(iter(found.values())).score):
                break
            name = without_language(row["name"]) if row["kind"] == "document" else row["name"]
            found.setdefault(name, self._passage(row, score, self._rarities.of_stems))
        return list(found.values())

    def _passage(self, row: Any, score: float, wanted: Mapping[str, float]) -> Found:
        text = self._db.execute("SELECT text FROM texts WHERE id = ?", [row["id"]]).fetchone()[0]
        part = best_excerpt(text, wanted) if row["kind"] == "document" else Excerpt("", text)
        evidence = self._rarities.of_passage(f"{row['title']} {part.heading} {part.text}")
        return Found(
            row, part.text, part.heading, score, max(evidence, PASSAGE_BAR * self._matches_by_meaning_alone(row))
        )
