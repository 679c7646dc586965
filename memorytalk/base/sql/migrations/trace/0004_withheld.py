"""Digests of the phrases that are kept out of a work's rounds and notes. Capture ends with a worklet."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "withheld",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("words", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("digest", sa.BigInteger, primary_key=True, autoincrement=False),
    )
    op.execute(
        """UPDATE conversations SET work = NULL, worklet = NULL WHERE worklet NOT IN
           (SELECT worklet FROM spans WHERE name = 'worklet' AND end_ns IS NULL) AND worklet IS NOT NULL"""
    )
