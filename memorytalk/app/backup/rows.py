"""Dump and load tables as JSON Lines, in the same format for SQLite and PostgreSQL.

The first line has the columns' names, and each further line is a row.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import sqlalchemy as sa

from memorytalk.app.backup.archive import ArchiveReader, ArchiveWriter
from memorytalk.base.limits import MB
from memorytalk.base.sql import Database
from memorytalk.users.stores import FileStore
from memorytalk.users.stores import metadata as account_tables


def tables_of(store: str, connection: sa.Connection) -> list[sa.Table]:
    """Return a store's tables, each after the tables that it refers to.

    The tables' definitions are read from the database, because an old archive's tables differ from those in the code.
    """
    metadata = sa.MetaData()
    metadata.reflect(connection.execution_options(stream_results=False))
    return [table for table in metadata.sorted_tables if table.name != f"{store}_version"]


def dump(store: str, snapshot: sa.Connection, archive: ArchiveWriter) -> dict[str, int]:
    """Write a store's tables to the archive, and return the number of rows in each."""
    counts = Counter[str]()

    def lines(table: sa.Table) -> Iterator[bytes]:
        yield _line(table.columns.keys())
        # A JSON column is dumped as text, to distinguish JSON's `null` from SQL's NULL.
        columns = [sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in table.columns]
        with snapshot.execute(sa.select(*columns), execution_options={"yield_per": 50}) as result:
            for row in result:
                counts[table.name] += 1
                yield _line(list(row))

    tables = tables_of(store, snapshot)
    for table in tables:
        archive.add(_member(store, table), lines(table))
    return {table.name: counts[table.name] for table in tables}


def load(store: str, db: Database, archive: ArchiveReader, counts: Mapping[str, int]) -> None:
    """Load a store's rows into a database that is at the archive's migration, then upgrade it to the newest."""
    with db.read() as connection:
        tables = tables_of(store, connection)
    if {table.name for table in tables} != counts.keys():
        raise ValueError(f"its tables are not those of the `{store}` store")
    for table in tables:
        # A row may refer to a later row of its own table, so such columns are set once all rows are there.
        self_references = [key.parent.name for key in table.foreign_keys if key.column.table is table]
        # The columns have no types, so that JSON, which was dumped as text, is not encoded a second time.
        untyped = sa.table(table.name, *map(sa.column, table.columns.keys()))
        for batch in _batches(archive.open(_member(store, table)), table):
            with db.write() as connection:
                connection.execute(untyped.insert(), [row | dict.fromkeys(self_references) for row in batch])
        for batch in _batches(archive.open(_member(store, table)), table) if self_references else ():
            with db.write():
                for row in batch:
                    if links := {name: row[name] for name in self_references if row[name] is not None}:
                        db.execute(table.update().where(*(c == row[c.name] for c in table.primary_key)).values(links))
        if db.value(sa.select(sa.func.count()).select_from(table)) != counts[table.name]:
            raise ValueError(f"rows of `{table.name}` are missing")
    db.upgrade()


@contextmanager
def as_tables(files: FileStore) -> Iterator[sa.Connection]:
    """Copy accounts from files into an in-memory database, so that they are archived and migrated like tables."""
    accounts = {account.name: account for account in files.load_accounts()}
    keys = [key for key in files.load_keys() if key.user in accounts]  # A user's file may have been moved away.
    with sa.create_engine("sqlite://", poolclass=sa.NullPool, hide_parameters=True).connect() as connection:
        account_tables.create_all(connection)
        for table, records in (("users", list(accounts.values())), ("keys", keys)):
            for record in records:
                connection.execute(account_tables.tables[table].insert(), vars(record))
        yield connection


def _member(store: str, table: sa.Table) -> str:
    return f"records/{store}/{table.name}.jsonl"


def _line(values: list[Any]) -> bytes:
    return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _batches(member: IO[bytes], table: sa.Table) -> Iterator[list[dict[str, Any]]]:
    names = json.loads(member.readline())
    if sorted(names) != sorted(table.columns.keys()):
        raise ValueError(f"its columns are not those of `{table.name}`")
    while lines := member.readlines(2 * MB):
        yield [dict(zip(names, json.loads(line), strict=True)) for line in lines]
