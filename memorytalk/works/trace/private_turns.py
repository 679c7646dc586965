"""Store and summarise the turns that agents took outside any work (a task that the whole team can watch).

A turn runs from a prompt to the end of the agent's answer. In a work it is stored as a span of the trace. Every span
belongs to a work, so these private turns need a table of their own.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from memorytalk.base.clock import timestamp
from memorytalk.base.sql import Database
from memorytalk.base.text import shorten
from memorytalk.base.values.conversations import OwnConversation
from memorytalk.works.trace.rounds import ERASED, Provenance, is_private_to
from memorytalk.works.trace.tables import IS_SPOKEN, conversations, rounds
from memorytalk.works.trace.tables import private_turns as turns

_TITLE_CHARACTERS = 160
_IDS_AT_ONCE = 500
_IS_MAIN = turns.c.subagent.is_(None)
_INSERT = turns.insert()
# This selects the turn that a recorder is extending, by its conversation, its subagent and its start time. No row
# matches if that turn began in a work.
_CURRENT = (
    sa.select(turns.c.id)
    .where(turns.c.conversation == sa.bindparam("of"), turns.c.start_ns == sa.bindparam("started"))
    .where(sa.func.coalesce(turns.c.subagent, "") == sa.bindparam("file"))
    .order_by(turns.c.id.desc())
    .limit(1)
    .correlate(None)
    .scalar_subquery()
)
_UNTIL = sa.bindparam("until", type_=sa.BigInteger)
_EXTEND = (
    turns.update()
    .where(turns.c.id == _CURRENT)
    .values(
        end_ns=sa.case((turns.c.end_ns < _UNTIL, _UNTIL), else_=turns.c.end_ns),
        input_tokens=turns.c.input_tokens + sa.bindparam("input"),
        output_tokens=turns.c.output_tokens + sa.bindparam("output"),
    )
)


class PrivateTurns:
    def __init__(self, db: Database) -> None:
        self._db = db

    def start(self, of: Provenance, at_ns: int) -> None:
        whose_turn = {"conversation": of.conversation, "subagent": of.subagent, "user": of.user, "project": of.project}
        with self._db.write() as connection:
            connection.execute(
                _INSERT, whose_turn | {"start_ns": at_ns, "end_ns": at_ns, "input_tokens": 0, "output_tokens": 0}
            )

    def extend(self, of: Provenance, started_ns: int, *, until_ns: int, input: int = 0, output: int = 0) -> None:
        """Add time and tokens to a turn.

        Each call moves the turn's end forward to `until_ns`. A turn therefore always has an end, even if its agent is
        killed.
        """
        turn_key = {"of": of.conversation, "file": of.subagent or "", "started": started_ns}
        with self._db.write() as connection:
            connection.execute(_EXTEND, turn_key | {"until": until_ns, "input": input, "output": output})

    def totals_since(self, since_ns: int) -> list[Any]:
        """Return the turns, time and tokens of each user, project and conversation. A subagent adds only tokens."""
        group_columns = (turns.c.user, turns.c.project, turns.c.conversation)
        query = sa.select(
            *group_columns,
            sa.func.count().filter(_IS_MAIN).label("turns"),
            sa.func.sum(sa.case((_IS_MAIN, (turns.c.end_ns - turns.c.start_ns) // 10**6), else_=0)).label("ms"),
            sa.func.sum(turns.c.input_tokens).label("input"),
            sa.func.sum(turns.c.output_tokens).label("output"),
        )
        return self._db.rows(query.where(turns.c.start_ns >= since_ns).group_by(*group_columns))

    def ids_like(self, user: str, part: str) -> list[str]:
        """Return the user's conversations whose id contains a text."""
        query = sa.select(turns.c.conversation).filter_by(user=user).distinct()
        return [row[0] for row in self._db.rows(query.where(turns.c.conversation.contains(part, autoescape=True)))]

    def conversations_of(
        self, user: str, *, project: str | None = None, since_ns: int = 0, limit: int | None = None, offset: int = 0
    ) -> list[OwnConversation]:
        """Summarise the conversations that have a turn in the project and the period, the latest first."""
        query = sa.select(turns.c.conversation).where(_IS_MAIN, turns.c.user == user, turns.c.start_ns >= since_ns)
        query = query.where(turns.c.project == project) if project else query
        query = query.group_by(turns.c.conversation).order_by(sa.func.max(turns.c.end_ns).desc(), turns.c.conversation)
        ids = [row.conversation for row in self._db.rows(query.limit(limit).offset(offset))]
        summaries = self.summaries(user, ids, since_ns=since_ns)
        return [summaries[id] for id in ids if id in summaries]

    def summaries(self, user: str, ids: Iterable[str], *, since_ns: int = 0) -> dict[str, OwnConversation]:
        """Summarise the user's own turns in these conversations, by id."""
        wanted_ids = list(ids)
        rows_by_id = defaultdict[str, list[Any]](list)
        # Read more than a title needs, because `shorten` collapses whitespace before it truncates.
        prompts = sa.select(sa.func.substr(rounds.c.text, 1, 4 * _TITLE_CHARACTERS)).where(
            rounds.c.conversation == turns.c.conversation,
            is_private_to(user),
            rounds.c.role == "human",
            IS_SPOKEN,
            rounds.c.text != ERASED,
        )
        query = (
            sa.select(
                turns.c.conversation,
                turns.c.project,
                conversations.c.agent,
                prompts.order_by(rounds.c.id).limit(1).scalar_subquery().label("prompt"),
                sa.func.count().label("turns"),
                sa.func.min(turns.c.start_ns).label("start_ns"),
                sa.func.max(turns.c.end_ns).label("end_ns"),
            )
            .join_from(turns, conversations, conversations.c.id == turns.c.conversation)
            .where(_IS_MAIN, turns.c.user == user, turns.c.start_ns >= since_ns)
            .group_by(turns.c.conversation, turns.c.project, conversations.c.agent)
            .order_by(sa.func.min(turns.c.start_ns))
        )
        for start in range(0, len(wanted_ids), _IDS_AT_ONCE):
            for row in self._db.rows(query.where(turns.c.conversation.in_(wanted_ids[start : start + _IDS_AT_ONCE]))):
                rows_by_id[row.conversation].append(row)
        return {id: _summary(rows) for id, rows in rows_by_id.items()}


def _summary(by_project: list[Any]) -> OwnConversation:
    first = by_project[0]
    return OwnConversation(
        id=first.conversation,
        agent=first.agent,
        title=shorten(first.prompt or "", _TITLE_CHARACTERS),
        projects=[row.project for row in by_project if row.project],
        turns=sum(row.turns for row in by_project),
        started_at=timestamp(first.start_ns // 10**9),
        last_active_at=timestamp(max(row.end_ns for row in by_project) // 10**9),
    )
