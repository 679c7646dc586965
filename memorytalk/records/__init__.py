"""SQL stores: connections, transactions and migrations."""

from memorytalk.records.database import Database

__all__ = ["Database"]
