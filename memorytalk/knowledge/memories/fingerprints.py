"""Looks up what a user has imported, by the start of the memories' fingerprints."""

import sqlalchemy as sa

from memorytalk.base.sql import Database
from memorytalk.knowledge.memories.tables import erasures, memories


def stored_fingerprints(db: Database, owner: str, prefix: str) -> dict[str, str]:
    """Return them by their memories' ids."""
    query = sa.select(memories.c.id, memories.c.fingerprint).where(_matching(memories, owner, prefix))
    return {row.id: row.fingerprint for row in db.rows(query)}


def erased_fingerprints(db: Database, owner: str, prefix: str) -> list[str]:
    query = sa.select(erasures.c.fingerprint).where(_matching(erasures, owner, prefix))
    return [row.fingerprint for row in db.rows(query)]


def _matching(table: sa.Table, owner: str, prefix: str) -> sa.ColumnElement[bool]:
    return (table.c.owner == owner) & table.c.fingerprint.startswith(prefix, autoescape=True)
