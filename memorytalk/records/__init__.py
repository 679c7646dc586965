"""SQL stores: connections, transactions and migrations."""

from memorytalk.records.database import Database, Place, known_versions
from memorytalk.records.sqlite import SqliteFile

__all__ = ["Database", "Place", "SqliteFile", "known_versions"]
