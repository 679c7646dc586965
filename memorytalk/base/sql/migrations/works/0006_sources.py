"""What people have said about projects' sources."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "source_choices",
        sa.Column("project", sa.Text, primary_key=True),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("exclude", sa.JSON, nullable=False),
        sa.Column("muted", sa.JSON, nullable=False),
    )
    op.create_table(
        "shared_conversations",
        sa.Column("conversation", sa.Text, primary_key=True),
        sa.Column("last_round", sa.Integer, nullable=False),
    )
