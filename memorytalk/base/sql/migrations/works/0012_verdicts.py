"""A proposal outlives its review, so that keeping or discarding it can be undone."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for name in ("kept_in", "discarded_by"):
        op.add_column("proposals", sa.Column(name, sa.Text))
