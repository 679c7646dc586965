"""Where a memory came from, what has become of it, and how far capture has come."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("round", "quote", "review", "replaced_by", "contradicts"):
        op.add_column("memories", sa.Column(name, sa.Text))
    op.create_table(
        "capture_cursors",
        sa.Column("job", sa.Text, primary_key=True),
        sa.Column("round", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "capture_backlog",
        sa.Column("job", sa.Text, primary_key=True),
        sa.Column("first", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
    )
    op.create_table(
        "capture_spending",
        sa.Column("day", sa.Text, primary_key=True),
        sa.Column("tokens", sa.BigInteger, nullable=False),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.Column("failed_calls", sa.Integer, nullable=False),
    )
