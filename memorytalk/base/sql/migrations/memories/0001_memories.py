"""Memories, their tags, and saved conversations."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "memories",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False, unique=True),
        sa.Column("revision", sa.BigInteger, nullable=False, index=True),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("source", sa.JSON, nullable=False),
        sa.Column("tags", sa.JSON, nullable=False),
        sa.Column("namespace", sa.Text, index=True),
        sa.Column("expires_at", sa.Text, index=True),
        sa.Column("metadata", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Text, nullable=False, index=True),
        sa.Column("updated_at", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("shared", sa.Boolean, nullable=False),
        sa.Column("work", sa.Text, index=True),
        sa.Column("is_note", sa.Boolean, nullable=False),
        sa.Column("recalled_at", sa.Text),
        sa.Column("card", sa.Text),
        sa.Column("fingerprint", sa.Text),
        sa.Index("ix_memories_fingerprint", "owner", "fingerprint"),
    )
    op.create_table(
        "memory_tags",
        sa.Column("memory", sa.Text, sa.ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("tag", sa.Text, primary_key=True, index=True),
    )
    op.create_table(
        "erasures",
        sa.Column("revision", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("memory", sa.Text, nullable=False),
    )
    op.create_table(
        "chats",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("messages", sa.JSON, nullable=False),
        sa.Column("source_url", sa.Text),
        sa.Column("created_at", sa.Text, nullable=False),
        sa.Column("updated_at", sa.Text, nullable=False),
        sa.Index("ix_chats_source", "owner", "source_url"),
        sa.Index("ix_chats_recent", "owner", "updated_at"),
    )
