"""Dependencies, claims, worktrees, waking and receipts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("works", sa.Column("claimed_by", sa.Text))
    op.add_column("works", sa.Column("claimed_at", sa.Text))
    op.add_column("works", sa.Column("wake", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("works", sa.Column("woken_through", sa.Integer, nullable=False, server_default="0"))
    op.add_column("works", sa.Column("wakes", sa.Integer, nullable=False, server_default="0"))
    op.add_column("worklets", sa.Column("conversation", sa.Text))
    op.add_column("worklets", sa.Column("prompt_pending", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "dependencies",
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
        sa.Column("after", sa.Text, sa.ForeignKey("works.id"), primary_key=True, index=True),
    )
    op.create_table(
        "worktrees",
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
        sa.Column("repository", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("branch", sa.Text, nullable=False),
        sa.Column("base_branch", sa.Text, nullable=False),
    )
    op.create_table(
        "launches",
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
        sa.Column("uri", sa.Text, nullable=False),
        sa.Column("prompt", sa.Text),
        sa.Column("worktree", sa.Boolean, nullable=False),
        sa.Column("user", sa.Text, nullable=False),
    )
    op.create_table(
        "receipts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("conversation", sa.Text, nullable=False, index=True),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), index=True),
        sa.Column("worklet", sa.Text),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("ts", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("in_context", sa.Boolean, nullable=False),
    )
    op.create_table(
        "receipt_items",
        sa.Column("receipt", sa.Integer, sa.ForeignKey("receipts.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("path", sa.Text, index=True),
        sa.Column("id", sa.Text),
        sa.Column("rev", sa.Text),
        sa.Column("standing", sa.Text, nullable=False),
        sa.Column("shown", sa.Text, nullable=False),
        sa.Column("why", sa.Text, nullable=False),
    )
