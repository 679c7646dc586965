"""Who last edited a memory, and where an erased one was imported from."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("memories", sa.Column("edited_by", sa.Text))
    op.add_column("erasures", sa.Column("owner", sa.Text))
    op.add_column("erasures", sa.Column("fingerprint", sa.Text))
    op.create_index("ix_erasures_fingerprint", "erasures", ["owner", "fingerprint"])
