"""Store a home's records in PostgreSQL. The home has the database to itself, and each store has a schema in it.

A home is the folder with one installation's data, and a store is one group of its tables, such as works or memories.
The table `memorytalk.home` has the id of the home that owns the database.
"""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import IntLoader
from psycopg.types.string import StrDumperUnknown

from memorytalk.errors import DatabaseDown, HomeInUse, Invalid, UnusableHome

sa.dialects.registry.register("postgresql.memorytalk", f"{__package__}.dialect", "Dialect")

Connection = psycopg.Connection[Any]

_POOL_SIZE, _SPARE_CONNECTIONS = 3, 5  # For each store.
_ADVISORY_LOCK_KEY = int.from_bytes(b"mem.talk")
# The URL may override these. With them, we get an error within seconds if PostgreSQL vanishes.
_DEFAULTS = {
    "application_name": "memory.talk",
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}
_OWN_DATABASE = "Give each home a database of its own. To move records, use `memory.talk backup` and `restore`."


class Postgres:
    """Implement `DatabaseLocation` for PostgreSQL, and lock the database against other memory.talk servers."""

    def __init__(self, url: str) -> None:
        self._parameters: dict[str, Any] = _DEFAULTS | _parse(url) | {"client_encoding": "UTF8"}
        self._lock_connection: Connection | None = None
        self._taking_lock = threading.Lock()

    def __str__(self) -> str:
        """Name the database without its password, so that the result is safe to show."""
        host, port, name = (self._parameters.get(part, "") for part in ("host", "port", "dbname"))
        return f"PostgreSQL database `{name}` at {host or 'localhost'}:{port or 5432}"

    def claim(self, home: str, *, used_before: bool) -> None:
        """Record this home as the owner of an unused database, or check that it is the owner already."""
        with self._connect() as connection, self._translated_errors():
            if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
                raise UnusableHome(
                    f"The {self} has the encoding {encoding}.",
                    hint="Make one with `createdb --encoding UTF8 --template template0 NAME`.",
                )
            self._take_lock()
            if owner := _owner(connection):
                if owner != home:
                    raise UnusableHome(f"The {self} holds the records of another home.", hint=_OWN_DATABASE)
            elif used_before:
                raise UnusableHome(
                    f"This home stores its records in PostgreSQL, but they are not in the {self}.",
                    hint="Correct MEMORY_TALK_DATABASE_URL. If they are lost, `memory.talk restore` a backup "
                    "into an empty home.",
                )
            else:
                connection.execute("CREATE SCHEMA memorytalk; CREATE TABLE memorytalk.home (id text NOT NULL)")
                connection.execute("INSERT INTO memorytalk.home VALUES (%s)", [home])

    def erase(self, home: str, *, stores: Iterable[str]) -> None:
        """Drop all of this home's schemas. Do nothing unless this home owns the database."""
        with self._connect() as connection, self._translated_errors():
            if _owner(connection) == home:
                self._take_lock()
                for schema in ("memorytalk", *(f"memorytalk_{store}" for store in stores)):
                    connection.execute(sql.SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(sql.Identifier(schema)))

    def engine(self, store: str) -> sa.Engine:
        schema = f"memorytalk_{store}"
        with self._connect() as connection, self._translated_errors():
            if not connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", [schema]).rowcount:
                connection.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(schema)))
        engine = sa.create_engine(
            "postgresql+memorytalk://",
            creator=partial(self._connect_to, schema),
            isolation_level="REPEATABLE READ",  # A transaction sees one state, as it does in SQLite.
            pool_size=_POOL_SIZE,
            max_overflow=_SPARE_CONNECTIONS,
            pool_timeout=15,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )
        sa.event.listen(engine, "handle_error", self._translate_query_error)
        return engine

    def align_ids(self, connection: sa.Connection) -> None:
        """Advance each id sequence past its table's highest id, which a restore may have inserted directly."""
        serial_columns = sa.text(
            "SELECT table_name, column_name, pg_get_serial_sequence(quote_ident(table_name), column_name) "
            "FROM information_schema.columns WHERE table_schema = current_schema() AND column_default ^@ 'nextval'"
        )
        for table, column, sequence in connection.execute(serial_columns).all():
            highest = connection.scalar(sa.select(sa.func.max(sa.column(column))).select_from(sa.table(table)))
            if highest:
                advance = "SELECT setval(:sequence, greatest(:highest, pg_sequence_last_value(:sequence)))"
                connection.execute(sa.text(advance), {"sequence": sequence, "highest": highest})

    def scrub(self, _engine: sa.Engine) -> None:
        """Do nothing, because we cannot clean PostgreSQL's files and log. docs/storage.md says what remains in them."""

    def close(self) -> None:
        if self._lock_connection:
            with suppress(psycopg.Error):  # Closing alone would free the lock a moment too late for the next start.
                self._lock_connection.execute("SELECT pg_advisory_unlock_all()")
            self._lock_connection.close()

    def _connect(self) -> Connection:
        try:
            return psycopg.connect(**self._parameters, prepare_threshold=None)
        except psycopg.Error as error:
            raise self._down(error) from None

    def _connect_to(self, schema: str) -> Connection:
        connection = self._connect()
        try:
            # A restart of PostgreSQL drops the lock, and all pooled connections too. Each replacement connection is
            # made here, so the lock is taken again before anything is written.
            self._take_lock()
            connection.adapters.register_dumper(str, _TextWithoutNul)
            # PostgreSQL gives a sum of integers as NUMERIC, where SQLite gives an integer. No column is NUMERIC, so
            # every such value can be read as an integer.
            connection.adapters.register_loader("numeric", IntLoader)
            connection.execute(sql.SQL("SET search_path = {}").format(sql.Identifier(schema)))
            connection.execute("SET synchronous_commit = on")
            connection.commit()
        except BaseException:
            connection.close()
            raise
        return connection

    def _take_lock(self) -> None:
        """Take the advisory lock, unless we still hold it.

        A copy of a home's folder has the same id, so it passes the check in `claim`. The lock prevents the servers of
        both from using the database at once. It lasts as long as the connection that took it.
        """
        with self._taking_lock:
            if self._lock_connection:
                with suppress(psycopg.OperationalError):
                    self._lock_connection.execute("SELECT")  # If the connection is alive, it still has the lock.
                    return
            connection = self._connect()
            connection.autocommit = True
            try:
                # The keepalives let PostgreSQL free the lock if this machine vanishes. The lock timeout allows two
                # seconds for PostgreSQL to free the lock of a server that has just exited.
                connection.execute(
                    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET lock_timeout = 2000"
                )
                connection.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK_KEY])
            except psycopg.errors.LockNotAvailable:
                connection.close()
                raise HomeInUse(f"Another server is using the {self}.", hint=_OWN_DATABASE) from None
            self._lock_connection = connection

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.OperationalError as error:
            raise self._down(error) from None
        except psycopg.Error as error:
            raise UnusableHome(
                f"Cannot set up the {self}: {_cause(error)}.",
                hint="The role in MEMORY_TALK_DATABASE_URL should own the database, and be able to write to it.",
            ) from None

    def _translate_query_error(self, failure: sa.engine.ExceptionContext) -> None:
        error = failure.original_exception
        if not isinstance(error, psycopg.Error) or failure.is_pre_ping:
            return
        # Use only the first line of PostgreSQL's message. Later lines may contain the row's data, which must not be
        # logged.
        error.args = (_cause(error),)
        if failure.sqlalchemy_exception:
            failure.sqlalchemy_exception.args = error.args
        if failure.is_disconnect:
            raise self._down(error)

    def _down(self, error: psycopg.Error) -> DatabaseDown:
        return DatabaseDown(
            f"Cannot reach the {self}: {_cause(error)}.",
            hint="Check that PostgreSQL runs and that MEMORY_TALK_DATABASE_URL is right, then try again.",
        )


class _TextWithoutNul(StrDumperUnknown):
    """Replace NUL characters, which PostgreSQL's text type cannot store."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))


def _parse(url: str) -> dict[str, Any]:
    """Parse a database URL. The error never quotes it, because any part of a malformed one may be the password."""
    scheme, _, rest = url.partition("://")
    if scheme in ("postgres", "postgresql", "postgresql+psycopg") and rest.count("@") <= 1:
        with suppress(psycopg.Error, UnicodeError):
            parts = conninfo_to_dict(f"postgresql://{rest}")
            place = f"{parts.get('host')}{parts.get('dbname')}"
            # An unescaped `@` or `/` in the password puts part of it into the host, the name or the port.
            if "@" not in place and re.fullmatch(r"[\d,]*", str(parts.get("port", ""))):
                return parts
    raise Invalid(
        "MEMORY_TALK_DATABASE_URL is not a PostgreSQL URL.",
        hint="Write it as postgresql://USER:PASSWORD@HOST:PORT/NAME. In a password, write @ as %40, / as %2F "
        "and % as %25.",
    )


def _owner(connection: Connection) -> str | None:
    if connection.execute("SELECT to_regclass('memorytalk.home')").fetchone() == (None,):
        return None
    return next((owner for (owner,) in connection.execute("SELECT id FROM memorytalk.home")), None)


def _cause(error: psycopg.Error) -> str:
    return " ".join(str(error).partition("\n")[0].rpartition("failed: ")[2].split()).rstrip(".")
