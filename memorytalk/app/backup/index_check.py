"""Check that the search index is undamaged and agrees with the history of the metas.

The metas are the team's knowledge, stored on the `stack` branch of a git repository. The index's cursor is the last
commit that it has read.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pygit2

from memorytalk.base.text import shorten
from memorytalk.base.values.backup import CheckResult
from memorytalk.knowledge.index import cursor_of
from memorytalk.knowledge.metas.catalog import indexed_commits, indexed_objects, objects_changed_after
from memorytalk.knowledge.metas.paths import address_of, is_control
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.kinds.metas import MetaKind


def check_index(file: Path, metas: Metas) -> CheckResult:
    """Check the index on a separate connection, so that searches can continue meanwhile."""
    if not file.exists():
        return CheckResult("index", "ok", "There is none. It is built when it is next needed.")
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as db:
            db.execute("BEGIN")
            problem = _damage(db) or _disagreement(db, metas)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        problem = f"It is damaged: {error}."
    if problem:
        return CheckResult("index", "broken", problem, "Run `memory.talk doctor --rebuild-index`. Nothing is lost.")
    return CheckResult("index", "ok", "Sound, and in agreement with the history.")


def _damage(db: sqlite3.Connection) -> str | None:
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    return None if verdict == "ok" else f"It is damaged: {shorten(verdict, 200)}."


def _disagreement(db: sqlite3.Connection, metas: Metas) -> str | None:
    """Describe how the index differs from the history as of its cursor. An index that is merely behind is correct."""
    if (cursor := cursor_of(db, "catalog")) is None:
        return None
    repository = metas.repository
    stack_commits = [str(commit) for commit in repository.since(None, repository.head.commit)]
    commits_in_index = indexed_commits(db)
    if commits_in_index[-1:] != [cursor] or commits_in_index != stack_commits[: len(commits_in_index)]:
        return "Its commits are not those of `stack`."
    files = (file for file, _ in repository.snapshot(pygit2.Oid(hex=cursor)).walk("") if not is_control(file))
    stored_objects = {
        (address.layer, address.path) for address in (address_of(file, metas.layers.known) for file in files)
    }
    if differing := stored_objects ^ indexed_objects(db):
        return f"Objects in which it differs from `stack`: {len(differing):,}."
    not_yet_indexed = objects_changed_after(db, int(cursor_of(db, MetaKind.name) or 0))
    searchable_objects = set(db.execute("SELECT layer, key FROM documents WHERE kind = 'meta'"))
    if differing := (stored_objects ^ searchable_objects) - not_yet_indexed:
        return f"Objects in which search differs from `stack`: {len(differing):,}."
    return None
