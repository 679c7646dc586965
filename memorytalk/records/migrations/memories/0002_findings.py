"""Where a memory came from, and what has become of it."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("round", "quote", "review", "replaced_by", "contradicts"):
        op.add_column("memories", sa.Column(name, sa.Text))
