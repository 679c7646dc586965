"""Read what people and agents said to each other, for the jobs that turn conversations into notes and memories.

It comes from the trace, the database of conversations, where a round is one message or tool call. A work is a task that
the whole team can watch.
"""

import time
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.sql import Database
from memorytalk.base.values.trace import Role
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX, Draft
from memorytalk.works.trace.tables import IS_SPOKEN, cursors, rounds

_HISTORY_SECONDS = 24 * 3600
_SILENCE_SECONDS = 60
_LONG_TURN_ROUNDS = 50


@dataclass(frozen=True)
class Utterance:
    """An utterance is a round in which a person, or the agent that they talk to, said something."""

    id: int
    role: Role
    text: str
    time_ns: int
    user: str
    work: str | None
    project: str | None

    @property
    def actor(self) -> Actor:
        return Actor(self.user)

    @property
    def namespace(self) -> str | None:
        return PROJECT_PREFIX + self.project if self.project else None

    def has_same_audience(self, other: "Utterance") -> bool:
        """Return whether both have the same user, work and project, which decide who may read a memory made of them."""
        return (self.user, self.work, self.project) == (other.user, other.work, other.project)

    def draft(self, content: str, **other_fields: Any) -> Draft:
        """Return a draft memory that comes from this utterance. It is shared if the utterance was in a work."""
        place: dict[str, Any] = {"namespace": self.namespace, "work": self.work, "shared": self.work is not None}
        source = {"timestamp": timestamp(self.time_ns // 10**9)}
        return Draft(content=content, round=str(self.id), source=source, **place, **other_fields)


class Speech:
    def __init__(self, db: Database) -> None:
        self._db = db

    def last_round(self) -> int:
        return self._db.value(sa.select(sa.func.max(rounds.c.id))) or 0

    def round_ranges(self, after: int, last: int) -> list[tuple[str, int, int]]:
        """Return `(conversation, first round's id, last round's id)` for each conversation in a range of round ids.

        Rounds outside a work that are over a day old are imported history, and are left out.
        """
        is_live = rounds.c.work.is_not(None) | (rounds.c.time_ns > _ago(_HISTORY_SECONDS))
        # Appending "" stops SQLite from grouping by the index on `conversation`, which it would scan in full. It then
        # reads only the range of ids.
        conversation = rounds.c.conversation.concat("")
        query = sa.select(conversation, sa.func.min(rounds.c.id), sa.func.max(rounds.c.id)).group_by(conversation)
        return self._db.rows(query.where(rounds.c.id.between(after + 1, last), conversation.is_not(None), is_live))

    def is_ready_to_read(self, conversation: str, first_unread: int) -> bool:
        """Return whether a conversation is ready to be read, which is normally when its turn has ended.

        A turn that is still running is also ready if it is long, because the agent may at any time replace its context
        with a summary and lose the details. It is ready too if it has gone silent, because the agent may have died.
        """
        # The empty subagent name selects the main agent's transcript.
        progress = self._db.value(sa.select(cursors.c.progress).filter_by(conversation=conversation, subagent=""))
        if not progress or progress["turn_ended_ns"]:
            return True
        times = sa.select(rounds.c.time_ns).where(rounds.c.conversation == conversation, rounds.c.id >= first_unread)
        unread = self._db.rows(times.limit(_LONG_TURN_ROUNDS))
        return len(unread) == _LONG_TURN_ROUNDS or all(row.time_ns < _ago(_SILENCE_SECONDS) for row in unread)

    def between(self, conversation: str, first: int, last: int, *, limit: int) -> list[Utterance]:
        query = _select_utterances().where(rounds.c.conversation == conversation, rounds.c.id.between(first, last))
        return [Utterance(*row) for row in self._db.rows(query.order_by(rounds.c.id).limit(limit))]

    def works_of(self, conversation: str, first: int, last: int) -> list[str]:
        query = sa.select(rounds.c.work).where(rounds.c.conversation == conversation, rounds.c.id.between(first, last))
        return [row.work for row in self._db.rows(query.distinct()) if row.work]

    def are_unchanged(self, utterances: list[Utterance]) -> bool:
        """Return whether none of these utterances has been erased or reworded since it was read."""
        query = (
            _select_utterances()
            .where(rounds.c.id.in_([utterance.id for utterance in utterances]))
            .order_by(rounds.c.id)
        )
        return [Utterance(*row) for row in self._db.rows(query)] == utterances

    def latest(self, work: str, role: Role, *, limit: int) -> list[Utterance]:
        """Return a work's latest utterances in one role, oldest first. A shell's commands are left out."""
        query = _select_utterances().where(
            rounds.c.work == work, rounds.c.role == role, rounds.c.conversation.is_not(None)
        )
        return [Utterance(*row) for row in reversed(self._db.rows(query.order_by(rounds.c.id.desc()).limit(limit)))]

    def edits(self, work: str, *, limit: int) -> list[str]:
        """Return the text of the work's calls that edited files, newest first."""
        query = sa.select(rounds.c.text).filter_by(work=work, is_edit=True)
        return [row.text for row in self._db.rows(query.order_by(rounds.c.id.desc()).limit(limit))]


def _select_utterances() -> sa.Select[Any]:
    return sa.select(*(rounds.c[field.name] for field in fields(Utterance))).where(IS_SPOKEN)


def _ago(seconds: int) -> int:
    return time.time_ns() - seconds * 10**9
