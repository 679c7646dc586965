"""Decide which works have news that should wake their idle agent, and compose the prompt that wakes it.

A work is one task, and its news is the unread items in its inbox, such as a message or a child work's result.
"""

import time
from dataclasses import dataclass, replace

import sqlalchemy as sa

from memorytalk.base.disk import if_there_is_room
from memorytalk.base.sql import Database
from memorytalk.base.values.recall import Brief
from memorytalk.knowledge.briefing.messages import OPENING, Messages
from memorytalk.knowledge.briefing.notices import ROUTED_BY_RECEIPTS
from memorytalk.works.tables import inbox, works

# News often comes in bursts, and each wake-up costs a turn of the model. So an agent is woken only once no news has
# arrived for `_QUIET_SECONDS`, or the first of the news has waited for `_MAX_DELAY_SECONDS`.
_QUIET_SECONDS = 1.0
_MAX_DELAY_SECONDS = 10.0
_NEWS_TOKENS = 3000


@dataclass(frozen=True)
class _Burst:
    """A burst is a run of unread news items that arrive close together."""

    newest_id: int
    began_at: float
    grew_at: float


class Wakeups:
    """An agent is woken at most `limit` times between a person's prompts, so agents cannot wake each other for ever."""

    def __init__(self, db: Database, messages: Messages, limit: int) -> None:
        self._db, self._messages, self._limit = db, messages, limit
        newest_unread = (
            sa.select(works.c.id, sa.func.max(inbox.c.id))
            .join(inbox, (inbox.c.work == works.c.id) & inbox.c.read.is_(False) & (inbox.c.id > works.c.woken_through))
            .where(works.c.id.in_(sa.bindparam("candidates")), works.c.wake, works.c.wakes < limit)
            .where(inbox.c.routed_by != ROUTED_BY_RECEIPTS)  # A correction of an earlier item wakes no agent.
            .group_by(works.c.id)
        )
        self._newest_unread = db.memoized(lambda among: db.rows(newest_unread, candidates=list(among)), works, inbox)
        self._bursts: dict[str, _Burst] = {}
        self._composed: dict[str, Brief] = {}

    def due(self, candidates: list[str]) -> list[str]:
        """Return the candidate works whose news has stopped arriving, or has waited long enough."""
        now = time.monotonic()
        earlier_bursts = self._bursts
        self._bursts = {}
        for work, newest_id in self._newest_unread(tuple(candidates)) if candidates else ():
            burst = earlier_bursts.get(work, _Burst(newest_id, began_at=now, grew_at=now))
            self._bursts[work] = (
                burst if burst.newest_id == newest_id else _Burst(newest_id, began_at=burst.began_at, grew_at=now)
            )
        return [
            work
            for work, burst in self._bursts.items()
            if now - burst.grew_at >= _QUIET_SECONDS or now - burst.began_at >= _MAX_DELAY_SECONDS
        ]

    def compose(self, work: str) -> Brief | None:
        """Return the prompt that gives a work's agent its news, or None if there is no news."""
        news = self._messages.pending(work, budget=_NEWS_TOKENS)
        is_last_wake = self._db.value(sa.select(works.c.wakes).filter_by(id=work)) + 1 == self._limit
        if is_last_wake:
            news = replace(news, text=f"{news.text}\nYou will not be woken again until a person has written to you.")
        self._composed[work] = news
        return news if news.items else None

    def confirm(self, work: str, prompt: str) -> None:
        """Mark the news as given if `prompt` is our wake-up.

        `woke` marks it too, but the hook for this prompt may run before that, and would give the same news again.
        """
        if OPENING in prompt and (news := self._composed.pop(work, None)):
            self._messages.heard(work, news)

    def woke(self, work: str, news: Brief) -> None:
        """Mark the news as given, and count one wake-up."""
        with self._db.write():
            self._messages.heard(work, news)
            self._db.execute(works.update().filter_by(id=work).values(wakes=works.c.wakes + 1))

    @if_there_is_room()
    def reset(self, work: str) -> None:
        """Set a work's count of wake-ups to zero, because a person has written to its agent."""
        self._db.execute(works.update().where(works.c.id == work, works.c.wakes > 0).values(wakes=0))
