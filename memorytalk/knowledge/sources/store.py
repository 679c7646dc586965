"""Writes projects' sources into `sources.db`.

It has the same tables as the main index, and is read by the same code. It is a file apart, so that learning a large
project holds up no card. Beside each document it keeps where the source came from, and how it is linked to others.
"""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from memorytalk.base.names import top_folder
from memorytalk.base.outline import Outline, Section, outline_of
from memorytalk.base.sources.citations import citations_in, labels_of
from memorytalk.base.sources.documents import files_named_in
from memorytalk.base.text import shorten
from memorytalk.base.values.sources import Source, SourceKind
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.recall import documents
from memorytalk.knowledge.recall.documents import Document
from memorytalk.knowledge.recall.scope import CHATS, COMMITS, CONVERSATIONS, DOCUMENTS, RECORDS, REFERENCE, terms_table
from memorytalk.knowledge.sources.exchanges import Conversation, Exchange, exchanges_in
from memorytalk.knowledge.sources.genres import genre_of
from memorytalk.knowledge.sources.records import decision_of, is_prose, status_of, title_of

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
# Origin files and saved chats stand under this in the place of a project.
NO_PROJECT = ""
REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7})[^\n]*\n?", re.MULTILINE)
_LAYERS = {"record": RECORDS, "document": DOCUMENTS, "reference": REFERENCE}
_SQUASH = re.compile(r"^(\* .*\n\n|Squashed commit of)", re.MULTILINE)
_GIST_CHARACTERS = 1500

Link = tuple[str, str]


def save(db: sqlite3.Connection, sources: Iterable[Source]) -> None:
    for source in sources:
        remove(db, source.project, [source.name])
        outline = outline_of(source.text, source.name) if source.kind == "document" else None
        document, links = _analysed(source, outline)
        values = vars(source) | {
            "document": document and documents.put(db, document),
            "layer": document and document.layer,
        }
        sql = (
            "INSERT INTO sources VALUES (NULL, :document, :project, :kind, :name, :version, :date, :layer, :weight > 0)"
        )
        row = db.execute(sql, values).lastrowid
        db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", [(row, *link) for link in links])
        if outline and values["layer"] != REFERENCE:
            sections = [(each.heading, each.level, each.prose) for each in outline.sections]
            db.execute("INSERT INTO outlines VALUES (?, ?)", [row, json.dumps(sections, ensure_ascii=False)])


def remove(db: sqlite3.Connection, project: str, names: Iterable[str]) -> None:
    for name in names:
        db.execute("DELETE FROM skipped WHERE project = ? AND name = ?", [project, name])
        sql = "DELETE FROM sources WHERE project = ? AND name = ? RETURNING id, document"
        for row, document in db.execute(sql, [project, name]).fetchall():
            db.execute("DELETE FROM links WHERE source = ?", [row])
            db.execute("DELETE FROM outlines WHERE source = ?", [row])
            documents.discard(db, document)


def remove_conversations(db: sqlite3.Connection) -> None:
    for project, name in db.execute(
        "SELECT project, name FROM sources WHERE kind IN ('conversation', 'chat')"
    ).fetchall():
        remove(db, project, [name])
    # Otherwise a full-text table keeps the words of deleted rows.
    db.execute(f"INSERT INTO {terms_table(CHATS)} ({terms_table(CHATS)}) VALUES ('delete-all')")


def erase_chats(db: sqlite3.Connection, names: Iterable[str]) -> None:
    remove(db, NO_PROJECT, names)
    db.execute(f"INSERT INTO {terms_table(CHATS)} ({terms_table(CHATS)}) VALUES ('optimize')")


def move(db: sqlite3.Connection, old: str, new: str) -> None:
    """Give one project's sources to another, but for those whose names that one has already."""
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


def stored_exchanges(db: sqlite3.Connection, source: int, text: str) -> list[Exchange]:
    """Split a conversation's text into exchanges. Its links of the role `exchange` hold their rounds and times."""
    rows = db.execute("SELECT target FROM links WHERE source = ? AND role = 'exchange'", [source])
    return exchanges_in(text, sorted((int(at), time) for at, time in (target.split() for (target,) in rows)))


def sizes(db: sqlite3.Connection, projects: Collection[str]) -> Counter[str]:
    """Count the documents of these projects, or of all, by layer."""
    found: Counter[str] = Counter()
    for project, layer, count in db.execute("SELECT project, layer, documents FROM sizes"):
        found[layer] += count if project in projects or not projects else 0
    return found


def _analysed(source: Source, outline: Outline | None) -> tuple[Document | None, list[Link]]:
    """Work out what a source is. That is done here, so that what a laptop sent long ago is read in today's way."""
    if source.kind == "code":
        return None, list(_links("cites", source.files))
    document = Document(
        kind="chat" if source.kind == "chat" else "passage",
        key=source.name if source.kind == "chat" else f"{source.project}:{source.name}",
        title=source.title,
        text=source.text,
        namespace=PROJECT_PREFIX + source.project if source.project else None,
        owner=source.owner,
        status=source.standing,
        rev=source.version,
    )
    if outline:
        return _document(source, outline, document)
    if source.kind == "commit":
        # A squashed branch may mention a revert among its steps, and is no revert itself.
        role = "undoes" if _SQUASH.search(source.text) else "reverts"
        links = [*_links(role, REVERTS.findall(source.text)), *_links("cites", citations_in(source.text))]
        return replace(document, layer=COMMITS), [*links, *_links("file", source.files)]
    if isinstance(source, Conversation):
        links = [*_links("file", source.files), *_links("exchange", (f"{at} {time}" for at, time in source.starts))]
        return replace(document, layer=CONVERSATIONS), links
    return replace(document, layer=CHATS), []


def _document(source: Source, outline: Outline, document: Document) -> tuple[Document, list[Link]]:
    path = source.name
    genre, status = genre_of(path, source.text, outline), status_of(outline, path)
    links = list(_links("file", files_named_in(source.text, path)))
    if genre == "record":
        gist = [block for section in decision_of(outline) for block in (section.heading, *section.prose)]
        links += [*_links("label", labels_of(path)), *_links("replaces", status.replaces)]
        links += _links("replaced by", status.replaced_by)
    else:
        gist = [block for section in outline.sections[:4] for block in section.prose if is_prose(block)]
    headings = (section.heading for section in outline.sections)
    analysed = replace(
        document,
        layer=_LAYERS[genre],
        title=shorten(title_of(outline, path), 200),
        context=" ".join([" ".join(gist)[:_GIST_CHARACTERS], *headings, PurePosixPath(path).stem]),
        folder="" if source.project else top_folder(path),
        status=status.standing,
        reviewed=not status.is_undecided,
    )
    return analysed, links


def _links(role: str, targets: Iterable[str]) -> Iterator[Link]:
    return ((role, target) for target in targets)
