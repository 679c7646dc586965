"""Who last edited a memory."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("memories", sa.Column("edited_by", sa.Text))
