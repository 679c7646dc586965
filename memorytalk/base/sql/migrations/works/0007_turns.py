"""Which project a receipt is of, which files agents have edited, and what merges have landed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("receipts", sa.Column("project", sa.Text))
    op.create_table(
        "edits",
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
        sa.Column("file", sa.Text, primary_key=True),
        sa.Column("ts", sa.Text, nullable=False),
    )
    op.create_table(
        "landings",
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
        sa.Column("after", sa.Text, primary_key=True),
        sa.Column("before", sa.Text, nullable=False),
    )
