"""An index by which the receipts say how often an instruction was given."""

from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_index("ix_receipt_items_given", "receipt_items", ["kind", "id", "standing", "receipt"])
