"""Run one store's queries, transactions and migrations, on SQLite or PostgreSQL.

A store is one group of tables with its own migrations, such as works or memories.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

import sqlalchemy as sa

from memorytalk.base.background import Signal
from memorytalk.base.priority import BulkLock
from memorytalk.errors import UnusableHome, newer_format

MIGRATIONS = Path(__file__).with_name("migrations")
_MOST_MEMOIZED = 256

T = TypeVar("T")


class DatabaseLocation(Protocol):
    """A location hides the differences between SQLite and PostgreSQL. Its `str` names it in error messages."""

    def engine(self, store: str, /) -> sa.Engine: ...
    def align_ids(self, connection: sa.Connection, /) -> None: ...
    def scrub(self, engine: sa.Engine, /) -> None: ...


def known_versions(store: str) -> list[str]:
    """Return the numbers of a store's migrations, oldest first."""
    return sorted(script.name.partition("_")[0] for script in (MIGRATIONS / store).glob("[0-9]*.py"))


class Database:
    """A database has one store's tables. Opening it migrates them to the newest format, or only as far as `version`.

    Transactions nest: a call made inside `write` joins it, so callers can compose what must be atomic.
    """

    def __init__(self, store: str, place: DatabaseLocation, *, version: str | None = None) -> None:
        self._store, self.place = store, place
        self._engine = place.engine(store)
        sa.event.listen(self._engine, "after_execute", self._note_write)
        self._watched: dict[sa.FromClause, list[Signal]] = {}
        # The tables that the open transaction has changed.
        self._changing: set[str] = set()
        # For each table, how many finished transactions have changed it.
        self._change_counts: Counter[str] = Counter()
        # Only one process writes to an installation's stores, so writers can queue here and never meet a busy database.
        self.writer = BulkLock()
        self._current = threading.local()
        try:
            self.upgrade(version)
        except sa.exc.DatabaseError as error:
            raise UnusableHome(f"Cannot open {place}: {error.orig}.", hint="Restore it from a backup.") from error

    @property
    def version(self) -> str | None:
        """Return the number of the last migration that has run."""
        table = sa.table(f"{self._store}_version", sa.column("version_num"))
        with self.read() as connection:
            return connection.scalar(sa.select(table)) if sa.inspect(connection).has_table(table.name) else None

    def upgrade(self, version: str | None = None) -> None:
        """Run the migrations up to `version`, or all of them.

        This also advances the id sequences, so call it after inserting rows with explicit ids.
        """
        known_numbers = known_versions(self._store)
        with self.write() as connection:
            current = self.version
            wanted = version or known_numbers[-1]
            if unknown := {current or wanted, wanted}.difference(known_numbers):
                raise newer_format(self.place, max(unknown), known_numbers[-1])
            self.place.align_ids(connection)
            if current is None or current < wanted:
                self._migrate(connection, wanted)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        if connection := getattr(self._current, "connection", None):
            yield connection
        else:
            with self._engine.connect() as connection:
                yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        if connection := getattr(self._current, "connection", None):
            yield connection
            return
        callbacks: dict[Callable[[], object], None] = {}  # The dict serves as an ordered set.
        with self.writer:
            try:
                with self._engine.begin() as connection:
                    self._current.connection, self._current.callbacks = connection, callbacks
                    yield connection
            finally:
                self._current.connection = None
                self._change_counts.update(self._changing)
                self._changing = set()
        for callback in callbacks:
            callback()

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Read the store as it is on entry, ignoring later writes. Results are streamed."""
        with self._engine.connect() as connection:
            sa.inspect(connection).get_table_names()  # Both engines take the snapshot at the first read.
            yield connection.execution_options(stream_results=True, max_row_buffer=100)

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call a function once after the outermost transaction commits. Use this only inside `write`."""
        self._current.callbacks[callback] = None

    def signal_on_write(self, *tables: sa.Table) -> Signal:
        """Return a signal that fires after each commit that changed one of these tables."""
        signal = Signal()
        for table in tables:
            self._watched.setdefault(table, []).append(signal)
        return signal

    def memoized(self, function: Callable[..., T], *tables: sa.Table) -> Callable[..., T]:
        """Wrap a function that reads only these tables, so that it runs again only after one of them has changed.

        Its arguments must be hashable, and callers must not alter its result. If a deletion from another table cascades
        into these tables, name that table too. No answer is ever stale, since this object makes all the store's writes.
        """
        names = [table.name for table in tables]
        # The outer cache has one entry: the inner cache for the current count of changes. A change therefore starts a
        # new inner cache, and frees the outdated results.
        cache_after = lru_cache(maxsize=1)(lambda _change_counts: lru_cache(_MOST_MEMOIZED)(function))

        def call(*arguments: object) -> T:
            # An open transaction has changed one of the tables and may yet roll back, so bypass the cache.
            if not self._changing.isdisjoint(names):
                return function(*arguments)
            return cache_after(sum(self._change_counts[name] for name in names))(*arguments)

        return call

    def rows(self, query: sa.Executable, **values: object) -> list[Any]:
        """Return a query's rows.

        `values` fill the query's `bindparam`s, so that a caller can build it once and reuse it. On SQLite, building a
        query takes longer than running it.
        """
        with self.read() as connection:
            return list(connection.execute(query, values))

    def row(self, query: sa.Executable, **values: object) -> Any:
        with self.read() as connection:
            return connection.execute(query, values).first()

    def value(self, query: sa.Executable, **values: object) -> Any:
        with self.read() as connection:
            return connection.scalar(query, values)

    def execute(self, statement: sa.Executable) -> int:
        """Run a statement in a write transaction, and return how many rows it changed."""
        with self.write() as connection:
            return connection.execute(statement).rowcount

    def insert(self, table: sa.Table, /, **row: object) -> Any:
        """Add a row, and return the first column of its primary key. This is far quicker than `insert().values()`."""
        with self.write() as connection:
            key: Any = connection.execute(table.insert(), row).inserted_primary_key
            return key[0]

    def scrub(self) -> None:
        """Remove the traces of deleted rows from the engine's files, as far as the engine allows."""
        with self.writer:
            self.place.scrub(self._engine)

    def close(self) -> None:
        self._engine.dispose()

    def _note_write(
        self, _connection: object, statement: Any, _multiparams: object, _params: object, _options: object, result: Any
    ) -> None:
        """Record that a statement changed a table. SQLAlchemy calls this after every statement."""
        # With RETURNING, the count is not known until the rows have been fetched.
        if isinstance(statement, sa.UpdateBase) and (result.returns_rows or result.rowcount):
            self._changing.add(statement.table.description)
            for signal in self._watched.get(statement.table, []):
                self.after_commit(signal.fire)

    def _migrate(self, connection: sa.Connection, version: str) -> None:
        from alembic import command, config  # Slow to import, and seldom needed.

        settings = config.Config(attributes={"connection": connection, "version_table": f"{self._store}_version"})
        settings.set_main_option("path_separator", "newline")
        for option, folder in {"script_location": MIGRATIONS, "version_locations": MIGRATIONS / self._store}.items():
            settings.set_main_option(option, str(folder).replace("%", "%%"))
        command.upgrade(settings, version)
