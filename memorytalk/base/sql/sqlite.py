"""Store records in a SQLite file, with the settings that make each commit durable."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

# On a Mac, only `fullfsync` gets past the drive's own cache.
_SETTINGS = ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON")
# Use a cache of 512 KB instead of the default 2 MB. Each connection has a cache of its own, and a large one gains
# little, because any other connection's write empties it.
_SMALL_CACHE = "cache_size = -512"


@dataclass(frozen=True)
class SqliteFile:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def engine(self, _store: str) -> sa.Engine:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.path)), pool_size=4, max_overflow=-1, hide_parameters=True
        )
        sa.event.listen(engine, "connect", _configure)
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        return engine

    def align_ids(self, _connection: sa.Connection) -> None:
        """Do nothing, because SQLite always continues from the highest id."""

    def scrub(self, engine: sa.Engine) -> None:
        """Empty the write-ahead log, which still holds the pages of what has just been deleted."""
        with closing(engine.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _configure(connection: Any, _record: object) -> None:
    # Turn off the driver's own transactions, and let `engine` send BEGIN. The driver leaves DDL out of its
    # transactions, so a crash could leave a migration half done.
    connection.isolation_level = None
    for setting in (*_SETTINGS, _SMALL_CACHE):
        connection.execute(f"PRAGMA {setting}")
