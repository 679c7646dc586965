"""Documents as vectors: made in the background, kept in the index, and compared in memory."""

import secrets
import sqlite3
from functools import partial
from typing import TYPE_CHECKING

from memorytalk.knowledge.index import cursor_of, move_cursor
from memorytalk.knowledge.recall.chunks import chunks_of
from memorytalk.knowledge.recall.documents import Documents
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.knowledge.recall.scope import ROUNDS

if TYPE_CHECKING:
    from memorytalk.knowledge.recall.matrix import Matrix, Similarities

SCHEMA = f"""
CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE INDEX vectors_by_document ON vectors (document);
CREATE TABLE unembedded (document INTEGER PRIMARY KEY);
CREATE TRIGGER embed_in AFTER INSERT ON documents WHEN new.layer != '{ROUNDS}' BEGIN
    INSERT INTO unembedded VALUES (new.id);
END;
CREATE TRIGGER embed_out AFTER DELETE ON documents BEGIN
    DELETE FROM unembedded WHERE document = old.id;
    DELETE FROM vectors WHERE document = old.id;
END;
"""
_BATCH = 64
_READ_CHARACTERS = 60_000


class Vectors:
    def __init__(self, documents: Documents, embedder: Embedder) -> None:
        self._documents, self._embedder = documents, embedder
        self._matrix: Matrix | None = None

    def count_pending(self) -> int:
        def count(db: sqlite3.Connection) -> int:
            self._epoch(db)
            return int(db.execute("SELECT count(*) FROM unembedded").fetchone()[0])

        return self._documents.query(count)

    def catch_up(self) -> None:
        """The index is not held while the model works. The newest go first: they are what is about to be asked for."""
        while self._embedder.state == "ready":
            epoch, rows = self._documents.query(self._next_batch)
            if not rows:
                return
            chunks = [(row[0], chunk) for row in rows for chunk in chunks_of(row[1], row[2], self._embedder.window)]
            vectors = self._embedder.documents([chunk for _, chunk in chunks])
            made = [(document, vector) for (document, _), vector in zip(chunks, vectors, strict=True)]
            self._documents.change(partial(self._save, epoch, [row[0] for row in rows], made))

    def compare(self, db: sqlite3.Connection, query: bytes) -> "Similarities":
        from memorytalk.knowledge.recall.matrix import Matrix  # NumPy is loaded only where there is a model.

        epoch, matrix = self._epoch(db), self._matrix
        if matrix is None or matrix.epoch != epoch:
            matrix = self._matrix = Matrix(epoch, len(query))
        matrix.extend(db)
        return matrix.compare(query)

    def release_if_idle(self) -> None:
        if not self._embedder.is_awake:
            self._matrix = None

    def _epoch(self, db: sqlite3.Connection) -> str:
        """Names this index and this model together. Another model's vectors cannot be compared, so they go."""
        epoch = cursor_of(db, "vectors") or ""
        if epoch.partition(" ")[2] != self._embedder.model:
            db.execute("DELETE FROM vectors")
            db.execute("INSERT OR IGNORE INTO unembedded SELECT id FROM documents WHERE layer != ?", [ROUNDS])
            move_cursor(db, "vectors", epoch := f"{secrets.token_hex(4)} {self._embedder.model}")
        return epoch

    def _next_batch(self, db: sqlite3.Connection) -> tuple[str, list[sqlite3.Row]]:
        sql = """SELECT id, title, substr(text, 1, ?) FROM unembedded
                 CROSS JOIN documents ON id = document JOIN texts USING (id) ORDER BY document DESC LIMIT ?"""
        return self._epoch(db), db.execute(sql, [_READ_CHARACTERS, _BATCH]).fetchall()

    def _save(self, epoch: str, documents: list[int], made: list[tuple[int, bytes]], db: sqlite3.Connection) -> None:
        if self._epoch(db) == epoch:
            # One that has been changed or erased meanwhile is no longer in the queue.
            db.executemany("INSERT INTO vectors SELECT NULL, document, ?2 FROM unembedded WHERE document = ?1", made)
            db.executemany("DELETE FROM unembedded WHERE document = ?", [[document] for document in documents])
