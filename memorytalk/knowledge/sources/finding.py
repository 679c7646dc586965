"""Choosing passages from a ranking, and judging whether they are worth giving unasked."""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from memorytalk.base.sources.documents import without_language
from memorytalk.base.values.sources import SourceKind
from memorytalk.knowledge.recall.excerpts import Excerpt, best_excerpt
from memorytalk.knowledge.recall.relevance import PASSAGE_BAR
from memorytalk.knowledge.sources.ranking import OURS, Ranked, Ranking

_MOST: dict[SourceKind, int] = {"document": 5, "commit": 2, "conversation": 2}
# `benchmarks.decisions` measures what these let through.
_NEAR_THE_BEST, _THROUGH_FILES = 0.5, 0.6
_MOST_AT_A_FILE, _BAR_AT_A_FILE = 3, 0.2
# A document that names more files than this is a map of them, and says little about any one.
_FEW_FILES = 5


@dataclass(frozen=True)
class Found:
    row: Any
    text: str
    heading: str
    score: float
    evidence: float


class Finder:
    def __init__(self, db: sqlite3.Connection, ranking: Ranking, admits: Callable[[Any], bool]) -> None:
        self._db, self._ranking, self._admits = db, ranking, admits

    def best(self) -> list[list[Found]]:
        """Of each kind."""
        return [found for kind, rows in self._ranking.by_kind.items() if (found := self._read(rows, _MOST[kind]))]

    def convincing(self) -> list[list[Found]]:
        """A ranking always has a winner, so the bar is absolute. Once one of a kind passes, those near it come too."""
        kinds = [found for found in self.best() if max(each.evidence for each in found) >= PASSAGE_BAR]
        return sorted(kinds, key=lambda found: -max(each.evidence for each in found))

    def linked_to(self, files: Collection[str]) -> list[Found]:
        """What is about these files and little else, and what is linked to them and also matches the query."""
        sql = f"""SELECT sources.*, file FROM files CROSS JOIN sources ON id = source
                  WHERE file IN (SELECT value FROM json_each(?)) AND {OURS} ORDER BY id DESC LIMIT 200"""
        if not (naming := self._db.execute(sql, [json.dumps(list(files)), self._ranking.projects]).fetchall()):
            return []
        votes, named = (
            self._ranking.votes((row, 1) for row in naming if row["kind"] == "commit"),
            {row["id"] for row in naming},
        )
        matching = [
            (row, score + _THROUGH_FILES * (1 if row["id"] in named else votes[row["name"]]))
            for ranked in self._ranking.by_kind.values()
            for row, score in ranked
            if (row["id"] in named or votes.get(row["name"])) and row["name"] not in files
        ]
        found = self._read(
            sorted(matching, key=lambda each: (each[0]["kind"] != "document", -each[1])), _MOST_AT_A_FILE
        )
        about = [
            self._passage(row, 1, {row["file"].casefold(): 1})
            for row in naming
            if row["kind"] == "document" and row["weight"] == 1 and self._admits(row)
            if len(self._ranking.files_of(row)) <= _FEW_FILES and all(row["id"] != each.row["id"] for each in found)
        ]
        return [*(each for each in found if each.evidence >= _BAR_AT_A_FILE), *about][:_MOST_AT_A_FILE]

    def _read(self, ranked: Ranked, most: int) -> list[Found]:
        found: dict[str, Found] = {}
        for row, score in ((row, score) for row, score in ranked if row["weight"] and self._admits(row)):
            if len(found) == most or (found and score < _NEAR_THE_BEST * next(iter(found.values())).score):
                break
            name = without_language(row["name"]) if row["kind"] == "document" else row["name"]
            found.setdefault(name, self._passage(row, score, self._ranking.rarities.of_stems))
        return list(found.values())

    def _passage(self, row: Any, score: float, wanted: Mapping[str, float]) -> Found:
        text = self._db.execute("SELECT text FROM texts WHERE id = ?", [row["id"]]).fetchone()[0]
        part = best_excerpt(text, wanted) if row["kind"] == "document" else Excerpt("", text)
        evidence = self._ranking.rarities.of_passage(f"{row['title']} {part.heading} {part.text}")
        return Found(
            row,
            part.text,
            part.heading,
            score,
            max(evidence, PASSAGE_BAR * self._ranking.matches_by_meaning_alone(row)),
        )
