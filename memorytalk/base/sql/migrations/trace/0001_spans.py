"""Spans and points."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "spans",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("seq", sa.BigInteger, nullable=False, index=True),
        sa.Column("parent", sa.Text),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("worklet", sa.Text),
        sa.Column("user", sa.Text, index=True),
        sa.Column("start_ns", sa.BigInteger, nullable=False),
        sa.Column("end_ns", sa.BigInteger),
        sa.Column("failed", sa.Boolean, nullable=False),
        sa.Column("attributes", sa.JSON, nullable=False),
        sa.Index("ix_spans_place", "work", "worklet", "name"),
    )
    op.create_table(
        "points",
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("span", sa.Text),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("work", sa.Text, nullable=False, index=True),
        sa.Column("worklet", sa.Text),
        sa.Column("user", sa.Text, index=True),
        sa.Column("time_ns", sa.BigInteger, nullable=False),
        sa.Column("attributes", sa.JSON, nullable=False),
    )
