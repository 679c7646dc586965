"""News and reasons in a form that the page can translate, and what each person has seen."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("inbox", "receipt_items"):
        op.add_column(table, sa.Column("phrase", sa.JSON))
    op.create_table(
        "inbox_seen",
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("item", sa.Integer, primary_key=True, autoincrement=False),
    )
