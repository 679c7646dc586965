"""Find and replace text in any column, including JSON ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from memorytalk.base.sql.database import Database

Rewording = Callable[[str], str]
_PRESERVED_KEYS = ("role", "timestamp")


def reworded(value: Any, column: str, change: Rewording) -> Any:
    """Apply `change` to each string in a column's value.

    Keys are changed only in `metadata`, where users choose them. Elsewhere the code depends on the keys, and on the
    values of the keys in `_PRESERVED_KEYS`.
    """
    match value:
        case str():
            return change(value)
        case list():
            return [reworded(each, column, change) for each in value]
        case dict() if column == "metadata":
            return {change(name): reworded(each, column, change) for name, each in value.items()}
        case dict():
            return {
                name: each if name in _PRESERVED_KEYS else reworded(each, column, change)
                for name, each in value.items()
            }
    return value


def rows_to_reword(
    db: Database, query: sa.Select[Any], columns: Sequence[str], change: Rewording
) -> Iterator[sa.RowMapping]:
    """Yield the rows that `change` would alter. This reads a snapshot, so it blocks no writer."""
    with db.snapshot() as connection:
        for row in connection.execute(query).mappings():
            if any(reworded(row[name], name, change) != row[name] for name in columns):
                yield row


def reword(db: Database, table: sa.Table, row: sa.RowMapping, columns: Sequence[str], change: Rewording) -> None:
    """Apply `change` to one row. The row is read again first, because it may have changed since it was found."""
    is_this_row = [column == row[column.name] for column in table.primary_key]
    with db.write():
        if current := db.row(table.select().where(*is_this_row)):
            values = {name: reworded(current._mapping[name], name, change) for name in columns}
            db.execute(table.update().where(*is_this_row).values(values))
