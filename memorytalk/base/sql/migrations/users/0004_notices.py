"""Whether a user is shown a line when their agent is told something."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("users", sa.Column("notices", sa.Boolean, nullable=False, server_default=sa.true()))
