import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from memorytalk.background import Signal
from memorytalk.errors import UnusableHome, newer_format

MIGRATIONS = Path(__file__).with_name("migrations")


class Database:
    """One store's tables, brought to this version's format when opened.

    Transactions nest: a call made inside `write` joins it, so callers can compose what must be atomic.
    """

    def __init__(self, store: str, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)), pool_size=4, max_overflow=-1, hide_parameters=True
        )
        sa.event.listen(self._engine, "connect", _configure_sqlite)
        sa.event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        sa.event.listen(self._engine, "after_execute", self._note_write)
        self._watched: dict[sa.FromClause, list[Signal]] = {}
        # One process writes a home, so writers can queue here and never meet a busy database.
        self._writer = threading.RLock()
        self._current = threading.local()
        try:
            self._migrate(store, path)
        except sa.exc.DatabaseError as error:
            raise UnusableHome(f"Cannot open {path}: {error.orig}.", hint="Restore it from a backup.") from error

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
        callbacks: dict[Callable[[], object], None] = {}
        with self._writer, self._engine.begin() as connection:
            self._current.connection, self._current.callbacks = connection, callbacks
            try:
                yield connection
            finally:
                self._current.connection = None
        for callback in callbacks:
            callback()

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Within `write`: call this once, when the outermost transaction has committed."""
        self._current.callbacks[callback] = None

    def written(self, *tables: sa.Table) -> Signal:
        """A signal that fires after each commit that changed one of these tables."""
        signal = Signal()
        for table in tables:
            self._watched.setdefault(table, []).append(signal)
        return signal

    def rows(self, query: sa.Executable) -> list[Any]:
        with self.read() as connection:
            return list(connection.execute(query))

    def row(self, query: sa.Executable) -> Any:
        with self.read() as connection:
            return connection.execute(query).first()

    def value(self, query: sa.Executable) -> Any:
        with self.read() as connection:
            return connection.scalar(query)

    def execute(self, statement: sa.Executable) -> int:
        """Returns how many rows it changed."""
        with self.write() as connection:
            return connection.execute(statement).rowcount

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages of what has just been deleted."""
        with self._writer, closing(self._engine.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _note_write(self, _on: object, statement: Any, _many: object, _one: object, _how: object, result: Any) -> None:
        # With RETURNING, the count is not known until the rows have been fetched.
        if isinstance(statement, sa.UpdateBase) and (result.returns_rows or result.rowcount):
            for signal in self._watched.get(statement.table, []):
                self.after_commit(signal.fire)

    def _migrate(self, store: str, path: Path) -> None:
        known = sorted(script.name.partition("_")[0] for script in (MIGRATIONS / store).glob("[0-9]*.py"))
        version_table = f"{store}_version"
        with self.write() as connection:
            found = None
            if sa.inspect(connection).has_table(version_table):
                found = connection.scalar(sa.select(sa.column("version_num")).select_from(sa.table(version_table)))
            if found == known[-1]:
                return
            if found is not None and found not in known:
                raise newer_format(path, found, known[-1])

            from alembic import command, config  # Slow to import, and seldom needed.

            settings = config.Config(attributes={"connection": connection, "version_table": version_table})
            settings.set_main_option("path_separator", "newline")
            for option, folder in {"script_location": MIGRATIONS, "version_locations": MIGRATIONS / store}.items():
                settings.set_main_option(option, str(folder).replace("%", "%%"))
            command.upgrade(settings, "head")


def _configure_sqlite(connection: Any, _record: object) -> None:
    # The driver's own transactions leave out DDL, which would let a crash split a migration.
    connection.isolation_level = None
    for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {setting}")
