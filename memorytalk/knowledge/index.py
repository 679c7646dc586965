"""Manage `index.db`, the SQLite file that has the search index and the catalog of the knowledge's history and links.

Everything in the file is derived from other data, so a missing, damaged or outdated file is simply rebuilt.
"""

import logging
import sqlite3
import threading
import unicodedata
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from memorytalk.base.background import Signal
from memorytalk.base.disk import is_disk_full

log = logging.getLogger(__name__)
T = TypeVar("T")

# Increase this to force a rebuild when the schema is the same but its content changes, as with a new tokenizer.
_CONTENT_VERSION = 5
_CURSORS = "CREATE TABLE cursors (follower TEXT PRIMARY KEY, position TEXT NOT NULL);"
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DAMAGE_MESSAGES = ("Could not decode", "no such table", "unsupported file format", "vtable constructor failed")


class Index:
    def __init__(self, path: Path, *schemas: str) -> None:
        self.path = path
        self._schema = "\n".join([_CURSORS, *schemas])
        fingerprint = f"{_CONTENT_VERSION} {unicodedata.unidata_version} {self._schema}"
        self._version = zlib.crc32(fingerprint.encode()) >> 1  # SQLite's `user_version` is a signed 32-bit integer.
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        # This fires when the index is recreated empty, so that its writers can refill it without waiting for a change.
        self.emptied = Signal()

    def run(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """Run a job in one transaction.

        If the file is damaged, the job is run again on an empty index, so it must begin by indexing whatever is
        missing.
        """
        with self._lock:
            if self._connection and self._connection.in_transaction:
                return job(self._connection)
            try:
                return self._transact(job)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                log.warning("The index is damaged, and is being rebuilt")  # The error may quote a row.
                self.discard()
                return self._transact(job)

    def read(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """Run a query job, which writes only to bring the index up to date.

        If the disk is full, those writes are held in memory and rolled back afterwards, so that the query still works.
        """
        with self._lock:
            is_nested = self._connection and self._connection.in_transaction
            try:
                return self.run(job)
            except sqlite3.OperationalError as error:
                if is_nested or not is_disk_full(error):
                    raise
            connection = self._connect()
            connection.executescript("PRAGMA cache_spill = OFF; BEGIN;")
            try:
                return job(connection)
            finally:
                connection.rollback()
                connection.execute("PRAGMA cache_spill = ON")

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages of what has been deleted."""
        with self._lock:
            self._connect().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def discard(self) -> None:
        with self._lock:
            self.close()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _transact(self, job: Callable[[sqlite3.Connection], T]) -> T:
        connection = self._connect()
        with connection:
            connection.execute("BEGIN")
            return job(connection)

    def _connect(self) -> sqlite3.Connection:
        try:
            inode = self.path.stat().st_ino
        except FileNotFoundError:
            inode = 0  # No file has this number.
        if self._connection and inode == self._inode:
            return self._connection
        # The file was deleted or replaced, so any write-ahead log beside it belongs to the old file.
        if self._connection or not inode:
            self.discard()
        connection = self._open()
        if connection.execute("PRAGMA user_version").fetchone()[0] != self._version:
            self.discard()
            connection = self._open()
            connection.executescript(f"BEGIN; {self._schema} PRAGMA user_version = {self._version}; COMMIT;")
            self.emptied.fire()
        self._inode = self.path.stat().st_ino
        return connection

    def _open(self) -> sqlite3.Connection:
        self._connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
        )
        return self._connection


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Return whether an error means that the file is damaged.

    SQLite has no checksums, so a garbled row or a truncated file is not reported as corruption, and has to be
    recognized by the error's message.
    """
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in _DAMAGE_CODES or str(error).startswith(_DAMAGE_MESSAGES)


def cursor_of(db: sqlite3.Connection, follower: str) -> str | None:
    """Return how far one of the index's writers has read its source, or None if it has not started."""
    row = db.execute("SELECT position FROM cursors WHERE follower = ?", [follower]).fetchone()
    return str(row[0]) if row else None


def move_cursor(db: sqlite3.Connection, follower: str, position: str) -> None:
    db.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?)", [follower, position])
