"""All that a project has been known by, and the versions of anchored files that laptops report."""

import sqlalchemy as sa
from alembic import op

from memorytalk.base.remotes import plainly

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    marks = op.create_table(
        "project_marks",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, primary_key=True),
        sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), primary_key=True),
    )
    found = op.get_bind().execute(sa.text("SELECT name, remote FROM projects WHERE remote IS NOT NULL"))
    op.bulk_insert(marks, [{"kind": "remote", "value": plainly(remote), "project": name} for name, remote in found])
    op.create_table(
        "reported_copies",
        sa.Column("clone", sa.Text, primary_key=True),
        sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), nullable=False),
        sa.Column("report", sa.JSON, nullable=False),
    )
