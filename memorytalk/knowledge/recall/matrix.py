"""Hold all vectors in one NumPy array. Scanning 100,000 takes milliseconds, so there is no approximate index."""

import sqlite3
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

_ROWS_PER_FETCH = 4096
_FLOAT32_BYTES = 4


class Matrix:
    """A matrix is the in-memory copy of the `vectors` table.

    The rows of removed documents remain until the array is next full. They do no harm, because callers look up each
    result in the index.
    """

    def __init__(self, epoch: str, vector_bytes: int) -> None:
        # The epoch identifies the index and the model that the vectors come from.
        self.epoch = epoch
        self._rows = np.empty((0, vector_bytes // _FLOAT32_BYTES), np.float32)
        self._documents = np.empty(0, np.int64)
        self._count = self._last_id = 0

    def extend(self, db: sqlite3.Connection) -> None:
        """Load the vectors that were stored since the last call."""
        if not (new_count := db.execute("SELECT count(*) FROM vectors WHERE id > ?", [self._last_id]).fetchone()[0]):
            return
        if self._count + new_count > len(self._rows):
            self._make_room(db, new_count)
        cursor = db.execute("SELECT id, document, vector FROM vectors WHERE id > ? ORDER BY id", [self._last_id])
        while page := cursor.fetchmany(_ROWS_PER_FETCH):
            page_rows = slice(self._count, self._count + len(page))
            self._rows[page_rows] = np.frombuffer(b"".join(row[2] for row in page), np.float32).reshape(len(page), -1)
            self._documents[page_rows] = [row[1] for row in page]
            self._count = page_rows.stop
            self._last_id = page[-1][0]

    def compare(self, query: bytes) -> "Similarities":
        return Similarities(
            self._documents[: self._count], self._rows[: self._count] @ np.frombuffer(query, np.float32)
        )

    def _make_room(self, db: sqlite3.Connection, new_count: int) -> None:
        """Drop the rows of removed documents, and allocate room for `new_count` more rows and an eighth to spare."""
        alive = np.fromiter((row[0] for row in db.execute("SELECT document FROM vectors")), np.int64)
        surviving = np.flatnonzero(np.isin(self._documents[: self._count], alive))
        rows = np.empty(((len(surviving) + new_count) * 9 // 8 + 64, self._rows.shape[1]), np.float32)
        # With the default mode, `take` would make a second copy of the rows.
        np.take(self._rows, surviving, axis=0, out=rows[: len(surviving)], mode="clip")
        self._documents = np.resize(self._documents[surviving], len(rows))
        self._rows = rows
        self._count = len(surviving)


class Similarities:
    """Similarities are the cosines of one query with every chunk. A document's score is that of its best chunk."""

    def __init__(self, documents: NDArray[np.int64], cosines: NDArray[np.floating]) -> None:
        self._documents, self._cosines = documents, cosines

    def __len__(self) -> int:
        return len(self._documents)

    def best(self, chunks: int, *, among: Collection[int] | None = None) -> dict[int, float]:
        """Take the `chunks` chunks that are nearest to the query, and map their documents' ids to their scores.

        If `among` is given, only the chunks of those documents are considered.
        """
        documents, cosines = self._documents, self._cosines
        if among is not None:
            allowed = np.isin(documents, np.fromiter(among, np.int64, len(among)))
            documents, cosines = documents[allowed], cosines[allowed]
        top = np.argpartition(cosines, -chunks)[-chunks:] if chunks < len(cosines) else np.arange(len(cosines))
        # Sort ascending, so that a document's best chunk overwrites its others in the dict.
        top = top[np.argsort(cosines[top])]
        return dict(zip(documents[top].tolist(), cosines[top].tolist(), strict=True))
