"""Keep a row for each turn outside a work. Earlier turns are worked out from their rounds, which hold no tokens."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    turns = op.create_table(
        "private_turns",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("conversation", sa.Text, nullable=False, index=True),
        sa.Column("subagent", sa.Text),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("project", sa.Text),
        sa.Column("start_ns", sa.BigInteger, nullable=False),
        sa.Column("end_ns", sa.BigInteger, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
    )
    if earlier := _earlier_turns():
        op.bulk_insert(turns, earlier)


def _earlier_turns() -> list[dict[str, Any]]:
    names = ("id", "conversation", "subagent", "work", "user", "project", "role", "time_ns")
    rounds = sa.table("rounds", *map(sa.column, names))
    query = sa.select(rounds).where(rounds.c.conversation.is_not(None), rounds.c.subagent.is_(None))
    turns: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for row in op.get_bind().execute(query.order_by(rounds.c.id)):
        if row.work or not row.user:
            latest.pop(row.conversation, None)
        elif row.role == "human" or row.conversation not in latest:
            place = {"conversation": row.conversation, "user": row.user, "project": row.project}
            turn = place | {"start_ns": row.time_ns, "end_ns": row.time_ns, "input_tokens": 0, "output_tokens": 0}
            turns.append(turn)
            latest[row.conversation] = turn
        else:
            latest[row.conversation]["end_ns"] = max(row.time_ns, latest[row.conversation]["end_ns"])
    return turns
