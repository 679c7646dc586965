"""The clones of each project, and what has been seen of anchored files in them."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "clones",
        sa.Column("directory", sa.Text, primary_key=True),
        sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), nullable=False),
    )
    op.execute("INSERT INTO clones SELECT directory, min(name) FROM projects WHERE git GROUP BY directory")
    op.create_table(
        "sightings",
        sa.Column("record", sa.Text, primary_key=True),
        sa.Column("file", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("clone", sa.Text, primary_key=True),
    )
