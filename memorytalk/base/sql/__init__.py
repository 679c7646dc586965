"""SQL stores: connections, transactions and migrations."""

from memorytalk.base.sql.database import Database, Place, known_versions
from memorytalk.base.sql.sqlite import SqliteFile

__all__ = ["Database", "Place", "SqliteFile", "known_versions"]
