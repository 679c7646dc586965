"""`sources.db`. It is apart from the main index, so that learning a large project holds up no card."""

import sqlite3
from collections.abc import Iterable

from memorytalk.base.terms import document_terms
from memorytalk.base.values.sources import Source, SourceKind

SCHEMA = """
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, project TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL,
    title TEXT NOT NULL, standing TEXT NOT NULL, date TEXT NOT NULL, owner TEXT, weight REAL NOT NULL,
    UNIQUE (project, name)
);
CREATE INDEX sources_by_kind ON sources (project, kind);
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE files (source INTEGER NOT NULL, file TEXT NOT NULL, PRIMARY KEY (source, file)) WITHOUT ROWID;
CREATE INDEX files_by_name ON files (file);
CREATE TABLE meanings (id INTEGER PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);
CREATE TABLE skipped (project TEXT, name TEXT, cause TEXT NOT NULL, PRIMARY KEY (project, name));
-- One for each kind: thousands of short commits would decide which words are rare, and how long a text should be.
CREATE VIRTUAL TABLE document_terms USING fts5(title, text, tokenize = 'porter unicode61');
CREATE VIRTUAL TABLE commit_terms USING fts5(title, text, tokenize = 'porter unicode61');
CREATE VIRTUAL TABLE conversation_terms USING fts5(title, text, tokenize = 'porter unicode61');
"""


def save(db: sqlite3.Connection, sources: Iterable[Source]) -> None:
    for source in sources:
        remove(db, source.project, [source.name])
        columns = ":project, :kind, :name, :version, :title, :standing, :date, :owner, :weight"
        row = db.execute(f"INSERT INTO sources VALUES (NULL, {columns})", vars(source)).lastrowid
        db.execute("INSERT INTO texts VALUES (?, ?)", [row, source.text])
        db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", [(row, file) for file in source.files])
        terms = [row, document_terms(source.title), document_terms(source.text)]
        db.execute(f"INSERT INTO {source.kind}_terms (rowid, title, text) VALUES (?, ?, ?)", terms)


def remove(db: sqlite3.Connection, project: str, names: Iterable[str]) -> None:
    for name in names:
        db.execute("DELETE FROM skipped WHERE project = ? AND name = ?", [project, name])
        sql = "DELETE FROM sources WHERE project = ? AND name = ? RETURNING id, kind"
        for row, kind in db.execute(sql, [project, name]).fetchall():
            for table, column in (("texts", "id"), ("meanings", "id"), ("files", "source"), (f"{kind}_terms", "rowid")):
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", [row])


def remove_conversations(db: sqlite3.Connection) -> None:
    for project, name in db.execute("SELECT project, name FROM sources WHERE kind = 'conversation'").fetchall():
        remove(db, project, [name])
    # Until it is rebuilt, a full-text table keeps the words of deleted rows.
    db.execute("INSERT INTO conversation_terms (conversation_terms) VALUES ('rebuild')")


def versions(db: sqlite3.Connection, project: str, kind: SourceKind) -> dict[str, str]:
    return dict(db.execute("SELECT name, version FROM sources WHERE project = ? AND kind = ?", [project, kind]))
