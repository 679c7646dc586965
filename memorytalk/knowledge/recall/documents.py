"""Store the documents of the full-text search index, and update them as their sources change.

A document is any searchable thing, such as a card, a memory or a round (one message of a conversation). The index
saves a cursor for each source, and applies the changes after that cursor before it answers a query.
"""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from memorytalk.base.clock import timestamp
from memorytalk.base.priority import give_way, in_bulk
from memorytalk.base.terms import document_terms, is_mostly_unspaced
from memorytalk.base.values.recall import KindName
from memorytalk.knowledge.index import Index, cursor_of, move_cursor
from memorytalk.knowledge.recall.scope import MEMORIES, NOTES, ROUNDS, TERMS_TABLES, joined_labels, terms_table
from memorytalk.knowledge.recall.stems import TOKENIZER

T = TypeVar("T")
# This holds one string of search terms for each column of a full-text table.
Terms = Sequence[str]

_TERMS = "".join(
    f"CREATE VIRTUAL TABLE {table} USING fts5(title, text, context, near, content = '', tokenize = '{TOKENIZER}');\n"
    for table in sorted({terms_table(MEMORIES), *TERMS_TABLES.values()})
)
SCHEMA = f"""
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, layer TEXT, key TEXT, folder TEXT, namespace TEXT, owner TEXT,
    status TEXT, pinned INTEGER, expires_at TEXT, warm_at TEXT, unspaced INTEGER, rev TEXT, thread TEXT, position TEXT,
    reviewed INTEGER, held_by TEXT, labels TEXT, title TEXT, UNIQUE (kind, layer, key)
);
CREATE INDEX documents_by_layer ON documents (layer, status);
CREATE INDEX documents_by_namespace ON documents (namespace) WHERE namespace IS NOT NULL;
CREATE INDEX documents_by_thread ON documents (thread, position) WHERE thread IS NOT NULL;
CREATE INDEX documents_pinned ON documents (id) WHERE pinned;
-- Texts are separate, so that ranking reads only small rows. `near` is null until the terms are indexed.
CREATE TABLE texts (id INTEGER PRIMARY KEY, date TEXT, near TEXT, context TEXT, text TEXT);
CREATE TABLE tallies (layer TEXT, status TEXT, folder TEXT, documents INTEGER, PRIMARY KEY (layer, status, folder));
CREATE TRIGGER tally_in AFTER INSERT ON documents BEGIN
    INSERT INTO tallies VALUES (new.layer, new.status, new.folder, 1)
    ON CONFLICT DO UPDATE SET documents = documents + 1;
END;
CREATE TRIGGER tally_out AFTER DELETE ON documents BEGIN
    UPDATE tallies SET documents = documents - 1 WHERE (layer, status, folder) = (old.layer, old.status, old.folder);
END;
{_TERMS}INSERT INTO {terms_table(MEMORIES)} ({terms_table(MEMORIES)}, rank) VALUES ('usermerge', 2);
"""
# A document is also indexed under the words of its neighbours in a conversation. These are the number of neighbours on
# each side, and how much of the text of each is used.
_NEIGHBOURS, _NEIGHBOUR_CHARACTERS = 2, 400
# The cursor with this name is "yes" while the index still has terms of an erased or edited memory.
_PURGE_DUE = "purge"
_BATCH = 500
# This many unindexed rounds count as a backlog, which is too much to index before answering a query.
_BACKLOG_ROUNDS = 100
# A search spends at most this long indexing a backlog of its own user's rounds.
_OWN_BACKLOG_SECONDS = 5
# One step of merging FTS5 segments writes about this many pages.
_MERGED_PAGES = 50
# Sleep this long between steps. Otherwise the index's lock would be taken again before a waiting thread could get it.
_PAUSE_SECONDS = 0.001


@dataclass(frozen=True, kw_only=True)
class IndexedText:
    """An indexed text is one document as its source hands it to the index. With `removed`, it is a deletion."""

    kind: KindName
    key: str
    layer: str = ""
    title: str = ""
    text: str = ""
    # These words match a query although they are not in the text. A card's folder name is an example.
    context: str = ""
    # The date is written in words, such as "4 May 2026". Matching it raises the rank of a memory, but is not enough for
    # the memory to be found.
    date: str = ""
    # Documents with the same thread come from one conversation. Like the date, the words of a document's neighbours in
    # its thread can raise its rank.
    thread: str | None = None
    # This is the sort key of the documents within a thread.
    position: str = ""
    # For a card or an issue, this is its top folder, case-folded. `Scope` filters on this field and on most of those
    # below.
    folder: str = ""
    namespace: str | None = None
    # Only a private item has an owner.
    owner: str | None = None
    labels: Collection[str] = ()
    status: str = ""
    pinned: bool = False
    reviewed: bool = False
    # For an unreviewed memory, this is the id of the work (the task) that wrote it. `Scope.held_back` filters on it.
    held_by: str | None = None
    expires_at: str | None = None
    # This is when a memory was last written or recalled. Its score decays from then on. None means no decay.
    warm_at: str | None = None
    rev: str = ""
    removed: bool = False


class DocumentSource(Protocol):
    """A document source is a store that the index follows. Its cursor is saved under its `name`."""

    name: str

    def changes(self, cursor: int) -> tuple[Iterable[IndexedText], int]:
        """Return some or all of the documents that changed after a cursor, and the next cursor."""


class RoundSource(DocumentSource, Protocol):
    def count_since(self, cursor: int, *, but_for: str | None, most: int) -> int: ...


class Documents:
    """This class runs queries on the search index, after bringing it up to date with its sources."""

    def __init__(self, index: Index, sources: Sequence[DocumentSource], rounds: RoundSource) -> None:
        self._index, self._sources, self._rounds = index, sources, rounds

    def query(self, job: Callable[[sqlite3.Connection], T], *, with_rounds: bool = False) -> T:
        """Apply the sources' latest changes to the index, and then run a job on it.

        Rounds can arrive in great numbers, so they are indexed here only if `with_rounds` is set and few are waiting.
        """

        def run(db: sqlite3.Connection) -> T:
            while _advance(self._sources, db):
                pass
            while with_rounds and 0 < self.unindexed_rounds() < _BACKLOG_ROUNDS and _advance([self._rounds], db):
                pass
            return job(db)

        return self._index.read(run)

    def take_in_rounds(self, user: str | None) -> None:
        """Index waiting rounds for a few seconds, unless many of them belong to other users.

        A user who has just imported conversations thus waits for their own backlog, but never for someone else's.
        """
        deadline = time.monotonic() + _OWN_BACKLOG_SECONDS

        def step(db: sqlite3.Connection) -> bool:
            is_own = self.unindexed_rounds(but_for=user) < _BACKLOG_ROUNDS
            return is_own and time.monotonic() < deadline and _advance([self._rounds], db)

        with suppress(sqlite3.OperationalError):  # The disk may be full, and `query` still works then.
            self._in_steps(step)

    def unindexed_rounds(self, *, but_for: str | None = None) -> int:
        """Count the rounds that are not indexed yet, up to `_BACKLOG_ROUNDS`. Skip those of the user `but_for`."""
        cursor = self._index.run(lambda db: int(cursor_of(db, self._rounds.name) or 0))
        return self._rounds.count_since(cursor, but_for=but_for, most=_BACKLOG_ROUNDS)

    def change(self, job: Callable[[sqlite3.Connection], object]) -> None:
        """Run a job like `query`, but raise if the disk is full, where `query` would silently discard the writes."""
        self._index.run(lambda _: self.query(job))

    def catch_up(self) -> None:
        """Index all waiting changes, including rounds, in short transactions so that queries can run in between."""
        self._in_steps(partial(_advance, self._sources))
        self._in_steps(partial(_advance, [self._rounds]))

    def merge_segments(self) -> None:
        """Merge the FTS5 segments of the main full-text table.

        Each write adds a segment, and a search looks up each term in all of them. By default FTS5 lets dozens
        accumulate.
        """
        self._in_steps(partial(_merge, terms_table(MEMORIES), _MERGED_PAGES))

    def purge(self) -> None:
        """Destroy the remaining traces of erased or edited memories.

        FTS5 retains a deleted term until it merges its segments.
        """

        def merge(db: sqlite3.Connection) -> bool:
            if is_due := cursor_of(db, _PURGE_DUE) == "yes":
                db.execute(f"INSERT INTO {terms_table(MEMORIES)} ({terms_table(MEMORIES)}) VALUES ('optimize')")
                move_cursor(db, _PURGE_DUE, "no")
            return is_due

        if self.query(merge):
            self._index.scrub()

    def remove_rounds_before(self, horizon_ns: int) -> Iterator[None]:
        """Remove older rounds from the index, and yield after each batch so that the caller can pause.

        The index's own dates select the rounds, so the next run finishes whatever an interrupted run left.
        """
        horizon = timestamp(horizon_ns // 10**9)
        table = terms_table(ROUNDS)

        def remove(after: int, db: sqlite3.Connection) -> int:
            # The `+` stops SQLite from using the index on `layer`. It then reads in the order of the ids, and need not
            # sort all rounds for each batch.
            sql = "SELECT id, key FROM documents WHERE id > ? AND +layer = ? AND position < ? ORDER BY id LIMIT ?"
            rows = db.execute(sql, [after, ROUNDS, horizon, _BATCH]).fetchall()
            for row in rows:
                _store(db, IndexedText(kind="round", layer=ROUNDS, key=row["key"], removed=True))
            return int(rows[-1]["id"]) if rows else 0

        last_removed_id = 0
        while batch_end := self._index.run(partial(remove, last_removed_id)):
            last_removed_id = batch_end
            yield
        pages = -_BATCH  # A negative count makes FTS5 begin merging all segments, which drops the deleted terms.
        while last_removed_id and self._index.run(partial(_merge, table, pages)):
            pages = _BATCH
            yield
        self._index.scrub()  # The write-ahead log would otherwise still have the removed text.

    @in_bulk()
    def _in_steps(self, step: Callable[[sqlite3.Connection], bool]) -> None:
        """Repeat a step, each time in its own transaction, until it returns False."""
        while self._index.run(step):
            time.sleep(_PAUSE_SECONDS)
            give_way()


def _advance(sources: Sequence[DocumentSource], db: sqlite3.Connection) -> bool:
    """Index the next batch of changes from each source, and return whether any cursor moved."""
    has_moved = False
    for source in sources:
        cursor = int(cursor_of(db, source.name) or 0)
        documents, next_cursor = source.changes(cursor)
        # This dict is an ordered set, so that a neighbour of several changed documents is indexed only once.
        unindexed: dict[int, None] = {}
        for document in documents:
            unindexed |= dict.fromkeys(_store(db, document))
        for document_id in unindexed:
            _index_terms(db, document_id)
        if next_cursor != cursor:
            move_cursor(db, source.name, str(next_cursor))
            has_moved = True
    return has_moved


def _merge(table: str, pages: int, db: sqlite3.Connection) -> bool:
    """Do one step of merging a table's segments, and return whether there was anything to merge."""
    before = db.total_changes
    db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", [pages])
    return db.total_changes - before > 1  # The command itself counts as one change.


def _store(db: sqlite3.Connection, document: IndexedText) -> list[int]:
    """Insert, replace or remove a document. Return the ids to index again: its own and those of its neighbours."""
    identity = document.kind, document.layer, document.key
    to_reindex: list[int] = []
    if old := db.execute("SELECT * FROM documents WHERE (kind, layer, key) = (?, ?, ?)", identity).fetchone():
        to_reindex += _neighbours(db, old)
        old_row = discard(db, old["id"])
        if (
            old_row
            and document.layer in (MEMORIES, NOTES)
            and (old_row["text"], old_row["context"]) != (document.text, document.context)
        ):
            move_cursor(db, _PURGE_DUE, "yes")
    if document.removed:
        return to_reindex
    row = _insert(db, document, near=None)
    return [*to_reindex, row["id"], *_neighbours(db, row)]


def terms_of(document: IndexedText) -> Terms:
    """Split a document that is in no thread into the terms that `put` takes."""
    return _terms(vars(document), document.date)


def put(db: sqlite3.Connection, new: Sequence[tuple[IndexedText, Terms]]) -> list[int]:
    """Add documents that are new and are in no thread, and return their ids."""
    rows = [_insert(db, document, near=document.date) for document, _ in new]
    # FTS5 writes out a segment whenever a statement with a trigger runs, so the terms go in together, after the rows.
    for row, (_, terms) in zip(rows, new, strict=True):
        _add_terms(db, row, terms)
    return [row["id"] for row in rows]


def discard(db: sqlite3.Connection, document_id: int | None) -> sqlite3.Row | None:
    """Remove a document, and return the row that it had."""
    old_row = _delete_terms(db, document_id)
    db.execute("DELETE FROM documents WHERE id = ?", [document_id])
    db.execute("DELETE FROM texts WHERE id = ?", [document_id])
    return old_row


def _insert(db: sqlite3.Connection, document: IndexedText, *, near: str | None) -> dict[str, Any]:
    row: dict[str, Any] = vars(document) | {
        "labels": joined_labels(document.labels),
        "unspaced": is_mostly_unspaced(document.text or document.title),
    }
    sql = """INSERT INTO documents VALUES (NULL, :kind, :layer, :key, :folder, :namespace, :owner, :status, :pinned,
             :expires_at, :warm_at, :unspaced, :rev, :thread, :position, :reviewed, :held_by, :labels, :title)"""
    row["id"] = db.execute(sql, row).lastrowid
    db.execute("INSERT INTO texts VALUES (:id, :date, :near, :context, :text)", row | {"near": near})
    return row


def _neighbours(db: sqlite3.Connection, row: sqlite3.Row | dict[str, Any]) -> list[int]:
    """Return the ids of the documents just before and after this one in its thread."""
    if row["thread"] is None:
        return []
    sides = (
        f"""SELECT * FROM (SELECT id FROM documents WHERE thread = ?1 AND (position, id) {side} (?2, ?3)
            ORDER BY position {order}, id {order} LIMIT {_NEIGHBOURS})"""
        for side, order in (("<", "DESC"), (">", "ASC"))
    )
    return [found[0] for found in db.execute(" UNION ALL ".join(sides), [row["thread"], row["position"], row["id"]])]


def _delete_terms(db: sqlite3.Connection, document_id: int | None) -> sqlite3.Row | None:
    """Remove a document's terms from its full-text table, and return the document's row if it exists.

    The table is contentless, so FTS5 must be given the exact terms to delete.
    """
    row: sqlite3.Row | None = db.execute(
        "SELECT * FROM documents JOIN texts USING (id) WHERE id = ?", [document_id]
    ).fetchone()
    if row and row["near"] is not None:
        table = terms_table(row["layer"])
        sql = f"INSERT INTO {table} ({table}, rowid, title, text, context, near) VALUES ('delete', ?, ?, ?, ?, ?)"
        db.execute(sql, [document_id, *_terms(row, row["near"])])
    return row


def _index_terms(db: sqlite3.Connection, document_id: int) -> None:
    """Write a document's terms to its full-text table, with its date and its neighbours' text in the `near` column."""
    if (row := _delete_terms(db, document_id)) is None:
        return
    sql = f"SELECT substr(text, 1, {_NEIGHBOUR_CHARACTERS}) FROM texts WHERE id = ?"
    near = "\n".join([row["date"], *(db.execute(sql, [other]).fetchone()[0] for other in _neighbours(db, row))])
    db.execute("UPDATE texts SET near = ? WHERE id = ?", [near, document_id])
    _add_terms(db, row, _terms(row, near))


def _add_terms(db: sqlite3.Connection, row: sqlite3.Row | dict[str, Any], terms: Terms) -> None:
    sql = f"INSERT INTO {terms_table(row['layer'])} (rowid, title, text, context, near) VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, [row["id"], *terms])


def _terms(row: sqlite3.Row | dict[str, Any], near: str) -> Terms:
    return [document_terms(text) for text in (row["title"], row["text"], row["context"], near)]
