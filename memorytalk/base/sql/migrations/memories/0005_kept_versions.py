"""A memory as a person left it, from before a tool changed it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("memories", sa.Column("kept_version", sa.JSON(none_as_null=True)))
