"""A memory that a person typed needs no review."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    memories = sa.table("memories", sa.column("review"), sa.column("is_note", sa.Boolean), sa.column("source", sa.JSON))
    typed = memories.c.review.is_(None) & ~memories.c.is_note & (memories.c.source["tool"].as_string() == "memory.talk")
    op.execute(memories.update().where(typed).values(review="kept"))
