"""Hosts, and which one a worklet runs on."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "hosts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("destination", sa.Text, nullable=False),
        sa.Column("port", sa.Integer),
        sa.Column("config", sa.Text),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("instance", sa.Text, nullable=False),
    )
    op.add_column("worklets", sa.Column("host", sa.Text))
    op.add_column("launches", sa.Column("host", sa.Text))
