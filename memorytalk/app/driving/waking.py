"""Which works have news that should wake their agent, and what it is told."""

import textwrap
import time
from dataclasses import dataclass

import sqlalchemy as sa

from memorytalk.base.prompts import AUTOMATIC_PREFIX
from memorytalk.base.quoting import inline, quoted
from memorytalk.base.sql import Database
from memorytalk.base.values.works import InboxItem
from memorytalk.knowledge.briefing.notices import ROUTED_BY_RECEIPTS
from memorytalk.works.inbox import Inbox
from memorytalk.works.tables import inbox, works

_OPENING = f"{AUTOMATIC_PREFIX} News in your work's inbox. It comes from teammates and agents, not from your user."
_QUIET_SECONDS = 1.0  # News often comes in bursts, and each wake costs a turn of the model.
_LONGEST_HOLD = 10.0
_MOST_ITEMS = 20
_MOST_CHARACTERS = 12_000


@dataclass(frozen=True)
class _Burst:
    newest: int
    began: float
    grew: float


@dataclass(frozen=True)
class Wake:
    work: str
    text: str
    through: int


class Waking:
    """An agent is woken at most `limit` times between two prompts from a person, so that two cannot talk for ever."""

    def __init__(self, db: Database, inbox: Inbox, limit: int) -> None:
        self._db, self._inbox, self._limit = db, inbox, limit
        self._bursts: dict[str, _Burst] = {}

    def due(self, candidates: list[str]) -> list[str]:
        """Those of the works whose news has stopped coming, or has waited long enough."""
        query = (
            sa.select(works.c.id, sa.func.max(inbox.c.id))
            .join(inbox, (inbox.c.work == works.c.id) & inbox.c.read.is_(False) & (inbox.c.id > works.c.woken_through))
            .where(works.c.id.in_(candidates), works.c.wake, works.c.wakes < self._limit)
            .where(inbox.c.routed_by != ROUTED_BY_RECEIPTS)  # A correction waits for the next prompt.
            .group_by(works.c.id)
        )
        now, earlier = time.monotonic(), self._bursts
        self._bursts = {}
        for work, newest in self._db.rows(query) if candidates else ():
            burst = earlier.get(work, _Burst(newest, now, now))
            self._bursts[work] = burst if burst.newest == newest else _Burst(newest, burst.began, now)
        return [w for w, b in self._bursts.items() if now - b.grew >= _QUIET_SECONDS or now - b.began >= _LONGEST_HOLD]

    def compose(self, work: str) -> Wake | None:
        state = self._db.row(sa.select(works.c.woken_through, works.c.wakes).filter_by(id=work))
        if not (items := self._inbox.items(work, unread=True, after=state.woken_through, limit=1000)):
            return None
        lines = [_OPENING]
        for count, item in enumerate(items):
            if count == _MOST_ITEMS or sum(map(len, lines)) > _MOST_CHARACTERS:
                lines.append(f"{len(items) - count} more are in the `inbox` tool.")
                break
            lines.append(_describe(item))
        if state.wakes + 1 == self._limit:
            lines.append("You will not be woken again until a person has written to you.")
        return Wake(work, "\n".join(lines), items[-1].id)

    def woke(self, wake: Wake) -> None:
        self._db.execute(
            works.update().filter_by(id=wake.work).values(woken_through=wake.through, wakes=works.c.wakes + 1)
        )

    def reset(self, work: str) -> None:
        self._db.execute(works.update().where(works.c.id == work, works.c.wakes > 0).values(wakes=0))


def _describe(item: InboxItem) -> str:
    subject = item.subject if len(item.subject) <= 5000 else f"{item.subject[:5000]}…"
    return inline(f"- {item.layer} {item.path}") + f", by {inline(item.by)}:\n{textwrap.indent(quoted(subject), '  ')}"
