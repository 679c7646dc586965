"""Works, columns, worklets, projects and inboxes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "works",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False, unique=True),
        sa.Column("revision", sa.BigInteger, nullable=False, index=True),
        sa.Column("goal", sa.Text, nullable=False),
        sa.Column("parent", sa.Text, sa.ForeignKey("works.id"), index=True),
        sa.Column("manager", sa.Text, sa.ForeignKey("works.id")),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("outcome", sa.Text),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("created_by", sa.Text, nullable=False, index=True),
        sa.Column("created_at", sa.Text, nullable=False),
        sa.Column("archived_at", sa.Text),
        sa.Column("columns_made", sa.Integer, nullable=False),
        sa.Column("worklets_made", sa.Integer, nullable=False),
    )
    op.create_table(
        "columns",
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("alias", sa.Text, nullable=False),
        sa.Column("collapsed", sa.Boolean, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
    )
    op.create_table(
        "projects",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("git", sa.Boolean, nullable=False),
        sa.Column("remote", sa.Text, unique=True),
        sa.Column("directory", sa.Text, nullable=False),
    )
    op.create_table(
        "project_folders",
        sa.Column("folder", sa.Text, primary_key=True),
        sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), primary_key=True),
    )
    op.create_table(
        "worklets",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("work", sa.Text, sa.ForeignKey("works.id"), nullable=False, index=True),
        sa.Column("uri", sa.Text, nullable=False),
        sa.Column("scheme", sa.Text, nullable=False),
        sa.Column("cwd", sa.Text),
        sa.Column("url", sa.Text),
        sa.Column("project", sa.Text, sa.ForeignKey("projects.name")),
        sa.Column("column", sa.Text, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("collapsed", sa.Boolean, nullable=False),
        sa.Column("created_by", sa.Text, nullable=False),
        sa.Column("created_at", sa.Text, nullable=False),
        sa.Column("last_attached", sa.Text, nullable=False),
        sa.Column("ended_at", sa.Text, index=True),
        sa.Column("closed_at", sa.Text),
        sa.Column("exit_code", sa.Integer),
        sa.Column("last_screen", sa.Text),
    )
    op.create_table(
        "inbox",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("work", sa.Text, sa.ForeignKey("works.id")),
        sa.Column("ts", sa.Text, nullable=False),
        sa.Column("layer", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("sha", sa.Text),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("routed_by", sa.Text, nullable=False),
        sa.Column("read", sa.Boolean, nullable=False),
        sa.Index("ix_inbox_work", "work", "read", "id"),
    )
    op.create_table(
        "cursors",
        sa.Column("follower", sa.Text, primary_key=True),
        sa.Column("position", sa.Text, nullable=False),
    )
