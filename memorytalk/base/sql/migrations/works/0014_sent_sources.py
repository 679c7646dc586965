"""The documents and commit messages that laptops have sent."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    texts = ("project", "name", "kind", "version", "title", "text", "standing", "date")
    op.create_table(
        "sent_sources",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.Column("weight", sa.Float, nullable=False),
        sa.Column("files", sa.JSON, nullable=False),
    )
    op.create_index("ix_sent_sources_name", "sent_sources", ["project", "name"], unique=True)
    op.create_table(
        "sent_snapshots",
        sa.Column("project", sa.Text, primary_key=True),
        sa.Column("revision", sa.Text, nullable=False),
        sa.Column("tip", sa.JSON),
        sa.Column("exclude", sa.JSON, nullable=False),
        sa.Column("skipped", sa.JSON, nullable=False),
    )
