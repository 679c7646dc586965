"""A work may be made from an issue on a forge."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    for name in ("issue_url", "issue_title", "issue_text"):
        op.add_column("works", sa.Column(name, sa.Text))
