"""Finding and changing text in any column, JSON included."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from memorytalk.base.sql.database import Database

Rewording = Callable[[str], str]
_FIXED = ("role", "timestamp")


def reworded(value: Any, column: str, change: Rewording) -> Any:
    """Only in `metadata` are the names a user's. Elsewhere they, and a few values, are what code goes by."""
    match value:
        case str():
            return change(value)
        case list():
            return [reworded(each, column, change) for each in value]
        case dict() if column == "metadata":
            return {change(name): reworded(each, column, change) for name, each in value.items()}
        case dict():
            return {name: each if name in _FIXED else reworded(each, column, change) for name, each in value.items()}
    return value


def rows_to_reword(
    db: Database, query: sa.Select[Any], columns: Sequence[str], change: Rewording
) -> Iterator[sa.RowMapping]:
    """It reads a snapshot, so no writer waits for it."""
    with db.snapshot() as connection:
        for row in connection.execute(query).mappings():
            if any(reworded(row[name], name, change) != row[name] for name in columns):
                yield row


def reword(db: Database, table: sa.Table, row: sa.RowMapping, columns: Sequence[str], change: Rewording) -> None:
    """Read again, since it may have changed after it was found."""
    same = [column == row[column.name] for column in table.primary_key]
    with db.write():
        if now := db.row(table.select().where(*same)):
            values = {name: reworded(now._mapping[name], name, change) for name in columns}
            db.execute(table.update().where(*same).values(values))
