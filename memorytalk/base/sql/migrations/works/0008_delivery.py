"""Projects' set-up and checks, their runs, works' results, and where each worktree's change has got to."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for name in ("setup", "check", "base"):
        op.add_column("projects", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("projects", sa.Column("agents_merge", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("works", sa.Column("answer", sa.Text, nullable=False, server_default=""))
    for name in ("start", "changes", "remote_branch"):
        op.add_column("worktrees", sa.Column(name, sa.Text))
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), nullable=False, index=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("command", sa.Text, nullable=False),
        sa.Column("tree", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("output", sa.Text, nullable=False),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("started_at", sa.Text, nullable=False),
        sa.Column("overridden_by", sa.Text),
    )
    op.create_table(
        "pull_requests",
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("head", sa.Text, nullable=False),
        sa.Column("told", sa.JSON, nullable=False),
    )
