"""Look up what a user has already imported. A memory's fingerprint identifies the source that it came from."""

import sqlalchemy as sa

from memorytalk.base.sql import Database
from memorytalk.knowledge.memories.tables import erasures, memories


def stored_fingerprints(db: Database, owner: str, prefix: str) -> dict[str, str]:
    """Map memory ids to fingerprints, for the owner's memories whose fingerprint starts with `prefix`."""
    query = sa.select(memories.c.id, memories.c.fingerprint).where(_matching(memories, owner, prefix))
    return {row.id: row.fingerprint for row in db.rows(query)}


def erased_fingerprints(db: Database, owner: str, prefix: str) -> list[str]:
    query = sa.select(erasures.c.fingerprint).where(_matching(erasures, owner, prefix))
    return [row.fingerprint for row in db.rows(query)]


def _matching(table: sa.Table, owner: str, prefix: str) -> sa.ColumnElement[bool]:
    return (table.c.owner == owner) & table.c.fingerprint.startswith(prefix, autoescape=True)
