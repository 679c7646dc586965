"""Embed documents in the background, store their vectors in the index, and compare them with a query in memory.

Triggers add each new document to the `unembedded` queue, and delete the vectors of a removed one.
"""

import re
import secrets
import sqlite3
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from memorytalk.knowledge.index import cursor_of, move_cursor
from memorytalk.knowledge.recall.chunks import chunks_of
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.knowledge.recall.scope import DOCUMENTS, RECORDS, WITHOUT_VECTORS

if TYPE_CHECKING:
    from memorytalk.knowledge.recall.matrix import Matrix, Similarities

_HAS_VECTORS = f"layer NOT IN {WITHOUT_VECTORS}"
SCHEMA = f"""
CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE INDEX vectors_by_document ON vectors (document);
CREATE TABLE unembedded (document INTEGER PRIMARY KEY, is_urgent INTEGER);
CREATE INDEX unembedded_in_order ON unembedded (is_urgent, document);
CREATE TRIGGER embed_in AFTER INSERT ON documents WHEN new.{_HAS_VECTORS} BEGIN
    INSERT INTO unembedded VALUES (new.id, new.layer != '{DOCUMENTS}');
END;
CREATE TRIGGER embed_out AFTER DELETE ON documents BEGIN
    DELETE FROM unembedded WHERE document = old.id;
    DELETE FROM vectors WHERE document = old.id;
END;
"""
_BATCH = 64
# This matches the number before the title of a decision record, as in "ADR-12: ".
_NUMBER = re.compile(r"^[A-Z]{0,4}[- ]?\d+\W+")
# Only this many characters of a text are embedded. The second, lower limit is for a project's documents.
_READ_CHARACTERS, _OPENING_CHARACTERS = 60_000, 400

# Such a function runs a job on an index's connection, and returns the job's result.
Run = Callable[[Callable[[sqlite3.Connection], Any]], Any]


class Vectors:
    """This class maintains the vectors of one index. `read` and `write` run a job on that index."""

    def __init__(self, read: Run, write: Run, embedder: Embedder) -> None:
        self._read, self._write, self._embedder = read, write, embedder
        self._matrix: Matrix | None = None

    def count_pending(self) -> int:
        def count(db: sqlite3.Connection) -> int:
            self._epoch(db)  # This queues every document again if the model has changed.
            return int(db.execute("SELECT count(*) FROM unembedded").fetchone()[0])

        return int(self._read(count))

    def catch_up(self) -> None:
        """Embed the queued documents, newest first, because those are the likeliest to be asked for.

        The index is not locked while the model runs.
        """
        while self._embedder.state == "ready":
            epoch, rows = self._read(self._next_batch)
            if not rows:
                return
            window = self._embedder.window
            chunks = [
                (document, chunk) for document, title, text, _ in rows for chunk in chunks_of(title, text, window)
            ]
            # A decision record's title gets a vector of its own. It states the subject as briefly as a prompt does,
            # which helps most across languages.
            chunks += [
                (document, _NUMBER.sub("", title)) for document, title, _, layer in rows if layer == RECORDS and title
            ]
            vectors = self._embedder.documents([chunk for _, chunk in chunks])
            new_vectors = [(document, vector) for (document, _), vector in zip(chunks, vectors, strict=True)]
            self._write(partial(self._save, epoch, [document for document, *_ in rows], new_vectors))

    def compare(self, db: sqlite3.Connection, query: bytes) -> "Similarities":
        from memorytalk.knowledge.recall.matrix import Matrix  # NumPy is loaded only where there is a model.

        epoch, matrix = self._epoch(db), self._matrix
        if matrix is None or matrix.epoch != epoch:
            matrix = self._matrix = Matrix(epoch, len(query))
        matrix.extend(db)
        return matrix.compare(query)

    def follow_model(self) -> None:
        """Load the vectors into memory if the model is running, and free them if it is not.

        Loading them in advance means that no prompt has to wait for that.
        """
        if not self._embedder.is_awake:
            self._matrix = None
        elif self._matrix is None:
            import_module("numpy")  # The import is slow, so do it before the index is locked.
            self._read(self._load)

    def _load(self, db: sqlite3.Connection) -> None:
        self._epoch(db)  # This deletes the vectors of an earlier model.
        if row := db.execute("SELECT vector FROM vectors LIMIT 1").fetchone():
            self.compare(db, row[0])  # Comparing any vector loads the matrix. The result is not needed.

    def _epoch(self, db: sqlite3.Connection) -> str:
        """Return an id for this index and model together.

        If the model has changed, delete the vectors and queue every document again, because the vectors of two models
        cannot be compared.
        """
        epoch = cursor_of(db, "vectors") or ""
        if epoch.partition(" ")[2] != self._embedder.model:
            db.execute("DELETE FROM vectors")
            db.execute(
                f"INSERT OR IGNORE INTO unembedded SELECT id, layer != ? FROM documents WHERE {_HAS_VECTORS}",
                [DOCUMENTS],
            )
            move_cursor(db, "vectors", epoch := f"{secrets.token_hex(4)} {self._embedder.model}")
        return epoch

    def _next_batch(self, db: sqlite3.Connection) -> tuple[str, list[sqlite3.Row]]:
        # Only the opening of a project's document is embedded, since a vector for every part would take many minutes.
        sql = f"""SELECT id, title, iif(layer IN {(RECORDS, DOCUMENTS)}, substr(context, 1, ?), substr(text, 1, ?)),
                  layer FROM unembedded CROSS JOIN documents ON id = document JOIN texts USING (id)
                  ORDER BY is_urgent DESC, document DESC LIMIT ?"""
        return self._epoch(db), db.execute(sql, [_OPENING_CHARACTERS, _READ_CHARACTERS, _BATCH]).fetchall()

    def _save(
        self, epoch: str, documents: list[int], new_vectors: list[tuple[int, bytes]], db: sqlite3.Connection
    ) -> None:
        if self._epoch(db) == epoch:
            # A document that was changed or erased meanwhile is no longer in the queue, and gets no vector.
            db.executemany(
                "INSERT INTO vectors SELECT NULL, document, ?2 FROM unembedded WHERE document = ?1", new_vectors
            )
            db.executemany("DELETE FROM unembedded WHERE document = ?", [[document] for document in documents])
