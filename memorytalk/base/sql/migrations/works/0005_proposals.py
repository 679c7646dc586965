"""Agents' proposals, and the projects whose agents settle things."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("projects", sa.Column("agents_settle", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "proposals",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("work", sa.Text),
        sa.Column("worklet", sa.Text),
        sa.Column("created_at", sa.Text, nullable=False),
        sa.Column("base", sa.Text, nullable=False),
        sa.Column("commits", sa.JSON, nullable=False),
    )
