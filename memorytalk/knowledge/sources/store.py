"""Write projects' sources into `sources.db`, and read back what is stored beside their text.

Sources are a project's documents, commits and conversations. `sources.db` has the same tables as the main search index,
and is searched by the same code. It is a separate file, so that indexing a large project does not delay the recall of
cards. Extra tables hold where each source came from, and its links.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable

from memorytalk.base.outline import Outline, Section
from memorytalk.base.values.sources import SourceKind
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.recall import documents
from memorytalk.knowledge.recall.scope import CHATS, terms_table
from memorytalk.knowledge.sources.analysis import Analysis
from memorytalk.knowledge.sources.exchanges import PromptAndReplies, exchanges_in

SCHEMA = """
-- A file of code that cites a record has no document.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, document INTEGER UNIQUE, project TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    version TEXT NOT NULL, date TEXT NOT NULL, layer TEXT, is_told INTEGER NOT NULL, UNIQUE (project, name)
);
CREATE INDEX sources_by_kind ON sources (project, kind);
CREATE INDEX code_by_name ON sources (name) WHERE kind = 'code';
-- By its role, the target is a file that the source changed or names, a record's label, or the start of a commit's id.
CREATE TABLE links (source INTEGER, role TEXT, target TEXT, PRIMARY KEY (source, role, target)) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target, role);
-- A document's sections as JSON, since parsing it at each prompt would be felt.
CREATE TABLE outlines (source INTEGER PRIMARY KEY, sections TEXT NOT NULL);
CREATE TABLE sizes (project TEXT, layer TEXT, documents INTEGER, PRIMARY KEY (project, layer));
CREATE TRIGGER size_in AFTER INSERT ON sources WHEN new.layer NOT NULL BEGIN
    INSERT INTO sizes VALUES (new.project, new.layer, 1) ON CONFLICT DO UPDATE SET documents = documents + 1;
END;
CREATE TRIGGER size_out AFTER DELETE ON sources BEGIN
    UPDATE sizes SET documents = documents - 1 WHERE (project, layer) = (old.project, old.layer);
END;
CREATE TABLE skipped (project TEXT, name TEXT, cause TEXT NOT NULL, PRIMARY KEY (project, name));
"""
# Origin files and saved chats belong to no project, and are stored under this name.
NO_PROJECT = ""


def save(db: sqlite3.Connection, analyses: Iterable[Analysis]) -> None:
    latest = {(each.source.project, each.source.name): each for each in analyses}
    for project, name in latest:
        remove(db, project, [name])
    ids = iter(documents.put(db, [(each.document, each.terms) for each in latest.values() if each.document]))
    for each in latest.values():
        source = each.source
        document, layer = (next(ids), each.document.layer) if each.document else (None, None)
        values = [document, source.project, source.kind, source.name, source.version, source.date, layer]
        sql = "INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        # The last column is `is_told`: whether the source may be given to an agent.
        source_id = db.execute(sql, [*values, source.weight > 0]).lastrowid
        db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", [(source_id, *link) for link in each.links])
        if each.sections:
            db.execute("INSERT INTO outlines VALUES (?, ?)", [source_id, each.sections])


def remove(db: sqlite3.Connection, project: str, names: Iterable[str]) -> None:
    for name in names:
        db.execute("DELETE FROM skipped WHERE project = ? AND name = ?", [project, name])
        sql = "DELETE FROM sources WHERE project = ? AND name = ? RETURNING id, document"
        for source_id, document in db.execute(sql, [project, name]).fetchall():
            db.execute("DELETE FROM links WHERE source = ?", [source_id])
            db.execute("DELETE FROM outlines WHERE source = ?", [source_id])
            documents.discard(db, document)


def remove_conversations(db: sqlite3.Connection) -> None:
    for project, name in db.execute(
        "SELECT project, name FROM sources WHERE kind IN ('conversation', 'chat')"
    ).fetchall():
        remove(db, project, [name])
    # Otherwise the full-text table would retain the words of the deleted rows.
    db.execute(f"INSERT INTO {terms_table(CHATS)} ({terms_table(CHATS)}) VALUES ('delete-all')")


def erase_chats(db: sqlite3.Connection, names: Iterable[str]) -> None:
    remove(db, NO_PROJECT, names)
    # FTS5 retains the words of deleted rows until it merges its segments.
    db.execute(f"INSERT INTO {terms_table(CHATS)} ({terms_table(CHATS)}) VALUES ('optimize')")


def move(db: sqlite3.Connection, old: str, new: str) -> None:
    """Give one project's sources to another, dropping those whose names the other already has."""
    db.execute("UPDATE OR IGNORE sources SET project = ? WHERE project = ?", [new, old])
    remove(db, old, [name for (name,) in db.execute("SELECT name FROM sources WHERE project = ?", [old]).fetchall()])
    sql = """UPDATE documents SET key = ?1 || ':' || sources.name, namespace = ?2 || ?1
             FROM sources WHERE document = documents.id AND project = ?1"""
    db.execute(sql, [new, PROJECT_PREFIX])
    db.execute("DELETE FROM sizes WHERE project IN (?, ?)", [old, new])
    db.execute("INSERT INTO sizes SELECT project, layer, count(*) FROM sources WHERE project = ? GROUP BY layer", [new])


def versions(db: sqlite3.Connection, project: str, kind: SourceKind) -> dict[str, str]:
    return dict(db.execute("SELECT name, version FROM sources WHERE project = ? AND kind = ?", [project, kind]))


def stored_outline(db: sqlite3.Connection, source: int) -> Outline | None:
    row = db.execute("SELECT sections FROM outlines WHERE source = ?", [source]).fetchone()
    return Outline({}, [Section(*each) for each in json.loads(row[0])]) if row else None


def stored_exchanges(db: sqlite3.Connection, source: int, text: str) -> list[PromptAndReplies]:
    """Split a conversation's text into exchanges. Its links of the role `exchange` hold their rounds and times."""
    rows = db.execute("SELECT target FROM links WHERE source = ? AND role = 'exchange'", [source])
    return exchanges_in(text, sorted((int(at), time) for at, time in (target.split() for (target,) in rows)))


def sizes(db: sqlite3.Connection, projects: Collection[str]) -> Counter[str]:
    """Count the documents of these projects, or of all, by layer."""
    counts: Counter[str] = Counter()
    for project, layer, count in db.execute("SELECT project, layer, documents FROM sizes"):
        if project in projects or not projects:
            counts[layer] += count
    return counts
