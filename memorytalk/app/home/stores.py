"""Open the databases of a home (one installation's data folder), which are SQLite files or are in PostgreSQL."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memorytalk.base.home import POSTGRESQL
from memorytalk.base.settings import Settings
from memorytalk.base.sql import Database, DatabaseLocation, SqliteFile
from memorytalk.errors import UnusableHome
from memorytalk.users.stores import AccountStore, FileStore, SqlStore

if TYPE_CHECKING:
    from memorytalk.base.sql.postgres import Postgres


@dataclass(frozen=True)
class Stores:
    # This says where the users are stored: `fs`, `sqlite` or `postgresql`. With `fs`, the rest is in SQLite.
    kind: str
    accounts: AccountStore
    # The keys are `works`, `trace` and `memories`, and `users` too unless users are stored in files.
    databases: Mapping[str, Database]
    _cleanup: ExitStack

    def close(self) -> None:
        self._cleanup.close()


def open_stores(settings: Settings, versions: Mapping[str, str] | None = None) -> Stores:
    """Open and migrate every store, while the caller holds the home's lock.

    A store named in `versions` is migrated only as far as that version.
    """
    home = settings.home
    kind = home.claim(settings.store)
    files = {store: file for store, file in settings.sqlite_files.items() if (store, kind) != ("users", "fs")}
    with ExitStack() as cleanup:
        places: dict[str, DatabaseLocation] = {store: SqliteFile(file) for store, file in files.items()}
        if kind == POSTGRESQL:
            postgres = cleanup.enter_context(closing(_postgres(settings.database_url)))
            postgres.claim(home.identity, used_before=home.has_database)
            home.record_database()
            places = dict.fromkeys(files, postgres)
        databases = {
            store: cleanup.enter_context(closing(Database(store, place, version=(versions or {}).get(store))))
            for store, place in places.items()
        }
        accounts = FileStore(home.path) if kind == "fs" else SqlStore(databases["users"])
        return Stores(kind, accounts, databases, cleanup.pop_all())


def erase_database(settings: Settings) -> None:
    """Delete what an unfinished restore wrote to PostgreSQL."""
    with closing(_postgres(settings.database_url)) as postgres:
        postgres.erase(settings.home.identity, stores=settings.sqlite_files)


def _postgres(url: str) -> "Postgres":
    try:
        from memorytalk.base.sql.postgres import Postgres
    except ImportError as error:
        raise UnusableHome(
            "MEMORY_TALK_DATABASE_URL is set, but psycopg, the PostgreSQL driver, is not installed.",
            hint="Run `scripts/start` with the URL set, or `pip install '.[postgres]'` in memory.talk's folder.",
        ) from error
    return Postgres(url)
