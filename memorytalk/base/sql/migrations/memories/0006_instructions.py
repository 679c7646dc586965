"""A memory can be a person's instruction, and a person can agree to share theirs in a project."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("said_at", "challenges", "issue", "overtaken_by"):
        op.add_column("memories", sa.Column(name, sa.Text))
    for name in ("paths", "sessions", "answered_offers", "claim"):
        op.add_column("memories", sa.Column(name, sa.JSON(none_as_null=True)))
    op.create_index("ix_memories_said_at", "memories", ["said_at"])
    op.create_table(
        "instruction_consents",
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("project", sa.Text, primary_key=True),
    )
