"""One vector for each document, of its title and opening. A vector for every passage would take many minutes."""

import json
import sqlite3
from collections.abc import Collection
from functools import partial

from memorytalk.knowledge.index import Index
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.knowledge.recall.vectors import Vectors

_BATCH, _OPENING_CHARACTERS, _MOST_OF_A_PROJECT = 16, 700, 2000
# Decisions first, then what lies near the top of the repository.
_NEXT = f"""
    SELECT id, version, title, substr(text, 1, {_OPENING_CHARACTERS}) FROM (
        SELECT *, row_number() OVER (PARTITION BY project ORDER BY
            name NOT LIKE '%adr%' AND name NOT LIKE '%decision%' AND name NOT LIKE '%rfc%', weight DESC, length(name)
        ) AS place FROM sources WHERE kind = 'document'
    ) JOIN texts USING (id)
    WHERE place <= {_MOST_OF_A_PROJECT} AND id NOT IN (SELECT id FROM meanings WHERE model = ?)
    ORDER BY place LIMIT {_BATCH}"""


class Meanings:
    def __init__(self, index: Index, embedder: Embedder, of_cards: Vectors) -> None:
        self._index, self._embedder, self._of_cards = index, embedder, of_cards

    def catch_up(self) -> None:
        while self._embedder.state == "ready":
            self._of_cards.catch_up()  # They never wait for more than one batch.
            if not (rows := self._index.run(lambda db: db.execute(_NEXT, [self._embedder.model]).fetchall())):
                return
            vectors = self._embedder.documents([f"{row['title']}\n{row[3]}" for row in rows])
            made = [(self._embedder.model, vector, *row[:2]) for row, vector in zip(rows, vectors, strict=True)]
            self._index.run(partial(_save, made))

    def cosines(self, db: sqlite3.Connection, vector: bytes, projects: Collection[str]) -> dict[int, float]:
        import numpy as np  # Loaded only where there is a model.

        sql = """SELECT id, vector FROM meanings JOIN sources USING (id)
                 WHERE model = ? AND project IN (SELECT value FROM json_each(?))"""
        rows = db.execute(sql, [self._embedder.model, json.dumps(list(projects))]).fetchall()
        query = np.frombuffer(vector, np.float32)
        matrix = np.frombuffer(b"".join(row["vector"] for row in rows), np.float32).reshape(-1, len(query))
        return dict(zip((row["id"] for row in rows), (matrix @ query).tolist(), strict=True))


def _save(made: list[tuple[object, ...]], db: sqlite3.Connection) -> None:
    """Not for one that has changed meanwhile."""
    db.executemany("INSERT OR REPLACE INTO meanings SELECT id, ?, ? FROM sources WHERE id = ? AND version = ?", made)
