"""Conversations, their cursors and their rounds."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "conversations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("transcript", sa.Text, nullable=False),
        sa.Column("work", sa.Text, index=True),
        sa.Column("worklet", sa.Text),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("project", sa.Text),
    )
    op.create_table(
        "cursors",
        sa.Column("conversation", sa.Text, primary_key=True),
        sa.Column("subagent", sa.Text, primary_key=True),
        sa.Column("position", sa.JSON, nullable=False),
        sa.Column("progress", sa.JSON, nullable=False),
    )
    op.create_table(
        "rounds",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("conversation", sa.Text, index=True),
        sa.Column("subagent", sa.Text),
        sa.Column("work", sa.Text, index=True),
        sa.Column("worklet", sa.Text, index=True),
        sa.Column("user", sa.Text),
        sa.Column("project", sa.Text),
        sa.Column("span", sa.Text),
        sa.Column("time_ns", sa.BigInteger, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("automatic", sa.Boolean, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
