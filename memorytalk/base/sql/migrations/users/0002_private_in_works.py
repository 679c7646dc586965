"""Whether a user's agents are given their private memories in the team's works."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("users", sa.Column("private_in_works", sa.Boolean, nullable=False, server_default=sa.false()))
