"""Each conversation's stays. Those of older conversations are null until the server has worked them out."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("stays", sa.JSON))
