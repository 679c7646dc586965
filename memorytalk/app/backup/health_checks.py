"""Check the disk, the repository, the databases and the index for `doctor`. Each store is read in full.

The repository contains the metas, which are the team's knowledge as Markdown. Its `stack` branch has all of them, and
each `layer/NAME` branch has the metas of one type, such as cards.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pygit2
import sqlalchemy as sa

from memorytalk.app.backup import git
from memorytalk.app.backup.index_check import check_index
from memorytalk.app.backup.rows import tables_of
from memorytalk.app.home.stores import Stores
from memorytalk.base.actor import Actor
from memorytalk.base.disk import is_disk_full
from memorytalk.base.limits import MB
from memorytalk.base.permissions import Permission, require
from memorytalk.base.settings import Settings
from memorytalk.base.sql import Database, SqliteFile, known_versions
from memorytalk.base.text import shorten
from memorytalk.base.values.backup import CheckResult
from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.metas.check import branch_problems
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.documents import Documents

RESTORE = "Stop the server, move the home away, and run `memory.talk restore FILE` with your latest backup."
_LOW_SPACE_BYTES = 100 * MB


@dataclass(frozen=True)
class StorageChecks:
    _settings: Settings
    _stores: Stores
    _metas: Metas
    _index: Index
    _documents: Documents

    def check(self, *, by: Actor) -> list[CheckResult]:
        require(by, Permission.CHECK_STORAGE)
        sqlite_files = [db.place.path for db in self._stores.databases.values() if isinstance(db.place, SqliteFile)]
        folders = dict.fromkeys(
            folder.resolve() for folder in (self._settings.home.path, *(f.parent for f in sqlite_files))
        )
        results = [_disk(folder) for folder in folders]
        repository_result = _repository(self._metas)
        results.append(repository_result)
        results += [_database(store, db) for store, db in self._stores.databases.items()]
        # Checking the index reads the repository's history, so skip it if the repository is damaged.
        if repository_result.hint != RESTORE:
            results.append(check_index(self._index.path, self._metas))
        return results

    def rebuild_index(self, *, by: Actor) -> CheckResult:
        require(by, Permission.CHECK_STORAGE)
        self._index.discard()
        self._documents.catch_up()
        return check_index(self._index.path, self._metas)


def _disk(folder: Path) -> CheckResult:
    """Check a disk by writing to it, since its free space shows neither a quota nor that it has become read-only."""
    hint = "Free some space there. The server goes on by itself once it can write."
    try:
        with tempfile.TemporaryFile(dir=folder, prefix=".draft-") as file:
            file.write(os.urandom(MB))
            file.flush()
            os.fsync(file)
        free_bytes = shutil.disk_usage(folder).free
    except OSError as error:
        if is_disk_full(error):
            return CheckResult("disk", "broken", f"The disk that holds {folder} is full.", hint)
        return CheckResult(
            "disk", "broken", f"Cannot write to {folder}: {error.strerror}.", "Check its disk and its mode."
        )
    detail = f"{free_bytes // MB:,} MB are free in {folder}."
    return (
        CheckResult("disk", "warning", detail, hint)
        if free_bytes < _LOW_SPACE_BYTES
        else CheckResult("disk", "ok", detail)
    )


def _repository(metas: Metas) -> CheckResult:
    try:
        git.run(metas.repository.folder, "fsck", "--no-dangling", "--no-progress")
        problems = branch_problems(metas)
    except FileNotFoundError:
        return CheckResult("repository", "broken", "The server cannot run git.", "Install git on its machine.")
    except MemoryTalkError as error:
        return CheckResult("repository", "broken", error.message, RESTORE)
    except (pygit2.GitError, KeyError) as error:
        return CheckResult("repository", "broken", str(error), RESTORE)
    if problems:
        branches = " ".join(f"layer/{problem.layer}" for problem in problems)
        hint = f"Run `git branch -D {branches}` in {metas.repository.folder}, then `memory.talk server restart`."
        return CheckResult("repository", "broken", f"Branches that differ from `stack`: {branches}.", hint)
    return CheckResult("repository", "ok", "`git fsck` passes, and each layer agrees with `stack`.")


def _database(store: str, db: Database) -> CheckResult:
    name = f"{store} database"
    newest_version = known_versions(store)[-1]
    try:
        damage = _sqlite_damage(db.place.path) if isinstance(db.place, SqliteFile) else _read_through(store, db)
        version = None if damage else db.version
    except MemoryTalkError as error:
        return CheckResult(name, "broken", error.message, error.hint)
    except (sqlite3.DatabaseError, sa.exc.DatabaseError) as error:
        damage = str(getattr(error, "orig", error))
    if damage:
        return CheckResult(name, "broken", f"{db.place}: {shorten(damage, 200)}.", RESTORE)
    if version != newest_version:
        hint = "Run `memory.talk server restart`, with the newest memory.talk that has used it."
        return CheckResult(
            name, "broken", f"{db.place} has format {version}, and the server needs {newest_version}.", hint
        )
    return CheckResult(name, "ok", f"{db.place}, format {version}")


def _sqlite_damage(file: Path) -> str | None:
    """Return the first fault in an SQLite file, or None.

    This opens a new connection, because the server's connection could answer from its cache or a deleted file.
    """
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as db:
        if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            return str(verdict)
        orphan = db.execute("PRAGMA foreign_key_check").fetchone()
    if not orphan:
        return None
    table, _, parent_table, _ = orphan
    return f"a row of `{table}` refers to a missing one of `{parent_table}`"


def _read_through(store: str, db: Database) -> str | None:
    """Read every table, which makes PostgreSQL check each page."""
    with db.read() as connection:
        for table in tables_of(store, connection):
            connection.execute(sa.select(sa.func.count()).select_from(table))
    return None
