"""This package gives the SQL stores their connections, transactions and migrations."""

from memorytalk.base.sql.database import Database, DatabaseLocation, known_versions
from memorytalk.base.sql.sqlite import SqliteFile

__all__ = ["Database", "DatabaseLocation", "SqliteFile", "known_versions"]
