"""A conversation is shared by one user, and for one project. Older shares name neither until the server starts."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "conversation_shares",
        sa.Column("conversation", sa.Text, primary_key=True),
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("project", sa.Text, primary_key=True),
        sa.Column("last_round", sa.Integer, nullable=False),
    )
    op.execute("INSERT INTO conversation_shares SELECT conversation, '', '', last_round FROM shared_conversations")
    op.drop_table("shared_conversations")
