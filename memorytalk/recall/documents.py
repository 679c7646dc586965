"""The search index: documents, kept up to date from their sources, and ranked by BM25."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from memorytalk.index import Index, cursor_of, move_cursor
from memorytalk.recall.terms import document_terms, query_terms

T = TypeVar("T")

SCHEMA = """
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, layer TEXT NOT NULL, key TEXT NOT NULL, folder TEXT NOT NULL,
    status TEXT NOT NULL, pinned INTEGER NOT NULL, rev TEXT NOT NULL, title TEXT NOT NULL,
    UNIQUE (kind, layer, key)
);
CREATE INDEX documents_by_layer ON documents (layer, status);
CREATE INDEX documents_pinned ON documents (id) WHERE pinned;
-- Apart from the rest, so that ranking reads only small rows.
CREATE TABLE texts (id INTEGER PRIMARY KEY, context TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE tallies (layer TEXT, status TEXT, folder TEXT, documents INTEGER, PRIMARY KEY (layer, status, folder));
CREATE TRIGGER tally_in AFTER INSERT ON documents BEGIN
    INSERT INTO tallies VALUES (new.layer, new.status, new.folder, 1)
    ON CONFLICT DO UPDATE SET documents = documents + 1;
END;
CREATE TRIGGER tally_out AFTER DELETE ON documents BEGIN
    UPDATE tallies SET documents = documents - 1 WHERE (layer, status, folder) = (old.layer, old.status, old.folder);
END;
CREATE VIRTUAL TABLE terms USING fts5(title, text, context, content = '', tokenize = 'porter unicode61');
"""
_WEIGHTS = "2.0, 1.0, 0.3"
_MOST_TERMS = 32
_COUNTED_TERMS = 400


@dataclass(frozen=True, kw_only=True)
class Document:
    kind: str
    key: str
    layer: str = ""
    title: str = ""
    text: str = ""
    # Words that help to find it but are not its own, such as its folder's.
    context: str = ""
    # Its top-level folder, folded, for keeping projects apart.
    folder: str = ""
    status: str = ""
    pinned: bool = False
    rev: str = ""
    removed: bool = False


class Source(Protocol):
    name: str

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        """What has changed since a cursor, and the next cursor."""


@dataclass(frozen=True)
class Scope:
    """Which documents count. None means any."""

    layers: Collection[str] | None = None
    status: str | None = None
    hidden_folders: Collection[str] = ()

    def sql(self) -> tuple[str, list[object]]:
        conditions, values = ["1"], list[object]()
        if self.layers is not None:
            conditions.append(f"layer IN ({', '.join('?' * len(self.layers))})")
            values += self.layers
        if self.status is not None:
            conditions.append("status = ?")
            values.append(self.status)
        if self.hidden_folders:
            conditions.append("folder NOT IN (SELECT value FROM json_each(?))")
            values.append(json.dumps(list(self.hidden_folders)))
        return " AND ".join(conditions), values


class Documents:
    def __init__(self, index: Index, sources: Sequence[Source]) -> None:
        self._index, self._sources = index, sources

    def query(self, job: Callable[["Finder"], T]) -> T:
        """Run a job on an index that holds every finished write."""

        def run(db: sqlite3.Connection) -> T:
            self._catch_up(db)
            return job(Finder(db))

        return self._index.run(run)

    def catch_up(self) -> None:
        self._index.run(self._catch_up)

    def _catch_up(self, db: sqlite3.Connection) -> None:
        for source in self._sources:
            cursor = int(cursor_of(db, source.name) or 0)
            documents, reached = source.changes(cursor)
            for document in documents:
                _store(db, document)
            if reached != cursor:
                move_cursor(db, source.name, str(reached))


class Finder:
    """Rows have the columns of `documents`, and a `score` when they are ranked."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def ranked(self, query: str, scope: Scope, limit: int) -> list[Any]:
        if not (terms := query_terms(query)):
            return self._literal(query.strip(), scope, limit)
        where, values = scope.sql()
        sql = f"""SELECT documents.*, -bm25(terms, {_WEIGHTS}) AS score
                  FROM terms CROSS JOIN documents ON documents.id = terms.rowid
                  WHERE terms MATCH ? AND {where} ORDER BY score DESC, id DESC LIMIT ?"""
        return self._db.execute(sql, [_any_of(self._rarest(terms)), *values, limit]).fetchall()

    def pinned(self, scope: Scope, limit: int) -> list[Any]:
        where, values = scope.sql()
        sql = f"SELECT * FROM documents INDEXED BY documents_pinned WHERE pinned AND {where} ORDER BY id DESC LIMIT ?"
        return self._db.execute(sql, [*values, limit]).fetchall()

    def latest(self, scope: Scope, limit: int) -> list[Any]:
        """Layer by layer, so that the index gives the order and nothing has to be sorted."""
        rows: list[Any] = []
        for layer in scope.layers or ():
            where, values = replace(scope, layers=[layer], status=scope.status or "").sql()
            rows += self._db.execute(
                f"SELECT * FROM documents WHERE {where} ORDER BY id DESC LIMIT ?", [*values, limit]
            )
        return sorted(rows, key=lambda row: -row["id"])[:limit]

    def count(self, scope: Scope) -> int:
        where, values = scope.sql()
        return int(self._db.execute(f"SELECT total(documents) FROM tallies WHERE {where}", values).fetchone()[0])

    def size(self) -> int:
        return self.count(Scope())

    def frequency(self, term: str) -> int:
        """How many documents have it. Counting stops where more would make no difference."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM terms WHERE terms MATCH ? LIMIT 2000)"
        return int(self._db.execute(sql, [_any_of([term])]).fetchone()[0])

    def holding(self, term: str, ids: Collection[int]) -> set[int]:
        sql = "SELECT rowid FROM terms WHERE terms MATCH ? AND rowid IN (SELECT value FROM json_each(?))"
        return {row[0] for row in self._db.execute(sql, [_any_of([term]), json.dumps(list(ids))])}

    def text(self, row: Any) -> str:
        return str(self._db.execute("SELECT text FROM texts WHERE id = ?", [row["id"]]).fetchone()[0])

    def _rarest(self, terms: list[str]) -> list[str]:
        """A long prompt is searched by its most telling terms: each term costs time for each document that has it."""
        if len(terms) <= _MOST_TERMS:
            return terms
        counts = {term: self.frequency(term) for term in terms[:_COUNTED_TERMS]}
        return sorted((term for term in counts if counts[term]), key=counts.__getitem__)[:_MOST_TERMS] or terms[:1]

    def _literal(self, text: str, scope: Scope, limit: int) -> list[Any]:
        """A query of symbols alone has no terms, so it is looked for as it stands."""
        where, values = scope.sql()
        sql = f"""SELECT documents.*, 1.0 AS score FROM documents JOIN texts USING (id)
                  WHERE (instr(title, ?) OR instr(text, ?)) AND {where} ORDER BY id DESC LIMIT ?"""
        return self._db.execute(sql, [text, text, *values, limit]).fetchall() if text else []


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in terms)


def _store(db: sqlite3.Connection, document: Document) -> None:
    identity = [document.kind, document.layer, document.key]
    sql = "SELECT id, title, text, context FROM documents JOIN texts USING (id) WHERE (kind, layer, key) = (?, ?, ?)"
    if old := db.execute(sql, identity).fetchone():
        # The table keeps no copy of the terms, so it must be told which to forget.
        sql = "INSERT INTO terms (terms, rowid, title, text, context) VALUES ('delete', ?, ?, ?, ?)"
        db.execute(sql, [old["id"], *map(document_terms, old[1:])])
        db.execute("DELETE FROM documents WHERE id = ?", [old["id"]])
        db.execute("DELETE FROM texts WHERE id = ?", [old["id"]])
    if document.removed:
        return
    row = [*identity, document.folder, document.status, document.pinned, document.rev, document.title]
    new = db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", [new, document.context, document.text])
    terms = map(document_terms, (document.title, document.text, document.context))
    db.execute("INSERT INTO terms (rowid, title, text, context) VALUES (?, ?, ?, ?)", [new, *terms])
