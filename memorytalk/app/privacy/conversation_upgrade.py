"""Upgrade the conversations that were recorded before each round had its own readers and project.

A round is one entry of a conversation, a work is a task that the whole team can read, and a receipt records what an
agent was given at a hook. A `Stay` names the user, work and project that a stretch of a conversation belongs to.

This is not a migration, because it needs both the rounds and the receipts, which are in different databases.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from memorytalk.base.clock import nanoseconds
from memorytalk.base.sql import Database
from memorytalk.base.stays import Stay
from memorytalk.knowledge.briefing.receipts import FOUND_NOTHING, RESUMED
from memorytalk.works.tables import conversation_shares, receipts, worklets, works
from memorytalk.works.trace.tables import conversations, rounds

# A prompt's round and its hook are this close in time, unless the server was down and replayed the hook later.
_SLACK_NS = 10 * 10**9


def upgrade_conversations(works_db: Database, trace_db: Database, *discard_indexes: Callable[[], None]) -> None:
    """Give each older conversation a `Stay`, and remove from works the rounds that were spoken outside them."""
    for row in trace_db.rows(conversations.select().where(conversations.c.stays.is_(None))):
        query = sa.select(rounds.c.work, rounds.c.worklet).filter_by(conversation=row.id).distinct()
        works_and_worklets = trace_db.rows(query.where(rounds.c.work.is_not(None)))
        outside_round_ids = [
            round_id for place in works_and_worklets for round_id in _spoken_outside(works_db, trace_db, row.id, *place)
        ]
        # The search indexes list these rounds as shared with the team, so they must be rebuilt.
        for discard in discard_indexes if outside_round_ids else ():
            discard()
        # Without a worklet, nothing shows that the agent is still in the work, until its next hook does.
        until_ns = 0 if row.work and not row.worklet else None
        stay = Stay(user=row.user, work=row.work, worklet=row.worklet, project=row.project, until_ns=until_ns)
        with trace_db.write():
            for round_id in outside_round_ids:
                trace_db.execute(rounds.update().filter_by(id=round_id).values(work=None, worklet=None, span=None))
            trace_db.execute(conversations.update().filter_by(id=row.id).values(stays=[asdict(stay)]))
    _narrow_shares(works_db, trace_db)


def _spoken_outside(works_db: Database, trace_db: Database, conversation: str, work: str, worklet: Any) -> list[int]:
    """Return the rounds that lie before the conversation was resumed in the work, or after its last hook there."""
    receipt_query = sa.select(receipts.c.kind, receipts.c.ts).filter_by(
        conversation=conversation, work=work, worklet=worklet
    )
    if not (hook_receipts := works_db.rows(receipt_query.order_by(receipts.c.id))):
        return []
    table, row_id = (worklets, worklet) if worklet else (works, work)
    if hook_receipts[0].kind == RESUMED:
        began = hook_receipts[0].ts
    else:
        began = works_db.value(sa.select(table.c.created_at).filter_by(id=row_id))
    query = rounds.select().with_only_columns(rounds.c.id, rounds.c.time_ns, rounds.c.role, rounds.c.subagent)
    round_rows = trace_db.rows(query.filter_by(conversation=conversation, work=work, worklet=worklet))
    first_ns, last_ns = nanoseconds(began) - _SLACK_NS, nanoseconds(hook_receipts[-1].ts) + _SLACK_NS
    # Older releases wrote no receipt for a prompt that recalled nothing. So a missing receipt is evidence only if such
    # receipts were already being written at the time.
    every_prompt_has_receipt = works_db.row(
        receipts.select().filter_by(kind=FOUND_NOTHING).where(receipts.c.ts <= hook_receipts[-1].ts)
    )
    later_prompt_times = [
        row.time_ns for row in round_rows if row.role == "human" and not row.subagent and row.time_ns > last_ns
    ]
    # The first prompt without a receipt shows when the conversation left the work. 2**63 means that it never did.
    left_ns = min(later_prompt_times) if later_prompt_times and every_prompt_has_receipt and not worklet else 2**63
    return [row.id for row in round_rows if not first_ns <= row.time_ns < left_ns]


def _narrow_shares(works_db: Database, trace_db: Database) -> None:
    """Limit each older share of a conversation to its one user and project. Delete a share that is ambiguous."""
    for share in works_db.rows(conversation_shares.select().filter_by(project="")):
        query = sa.select(rounds.c.user, rounds.c.project).filter_by(conversation=share.conversation, work=None)
        query = query.where(rounds.c.id <= share.last_round, rounds.c.project.is_not(None)).distinct()
        share_key = {"conversation": share.conversation, "project": ""}
        if len(users_and_projects := trace_db.rows(query)) == 1:
            works_db.execute(
                conversation_shares.update().filter_by(**share_key).values(users_and_projects[0]._asdict())
            )
        else:
            works_db.execute(conversation_shares.delete().filter_by(**share_key))
