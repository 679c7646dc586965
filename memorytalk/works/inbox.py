"""Store the news in each work's inbox. News that no running work receives goes to the unmanaged list.

A work is one of the team's tasks. A piece of news is a message to the work, or a report of a change to something that
the work manages, such as a child work or a folder of cards.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from memorytalk.base.background import Signal
from memorytalk.base.clock import timestamp
from memorytalk.base.phrases import wording_of
from memorytalk.base.sql import Database
from memorytalk.base.values.attention import Unread
from memorytalk.base.values.works import InboxItem
from memorytalk.works.tables import inbox, inbox_seen, works

_ITEMS = sa.select(*(column for column in inbox.c if column.name != "work"))
# This is NULL if the recipient is not running, which puts the item on the unmanaged list.
_RUNNING_RECIPIENT = sa.select(works.c.id).filter_by(id=sa.bindparam("to"), status="running").scalar_subquery()
_DELIVER = inbox.insert().values(work=_RUNNING_RECIPIENT, read=False).returning(inbox.c.id)


@dataclass(frozen=True, kw_only=True)
class News:
    # The kind of news: `message`, `work`, or the kind of knowledge that changed, such as `card`.
    layer: str
    # The path of the object that changed, or the id of the work that the news comes from.
    path: str
    subject: str
    by: str
    # The rule that chose this inbox, such as `parent` or `manager`.
    routed_by: str
    # The commit that made the change, if there is one.
    sha: str | None = None
    ts: str = field(default_factory=timestamp)


class Inbox:
    """Deliver, list and acknowledge the items in all works' inboxes.

    An item is *read* once its work has acknowledged it. Whether an item is *seen* is tracked separately, per person.

    Where a method accepts None for the work, that means the unmanaged list.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self.arrived = Signal()

    def deliver(self, work: str | None, news: News, *, is_own_doing: bool = False) -> InboxItem:
        """Add news to a work's inbox, or to the unmanaged list if that work is not running.

        This joins the caller's transaction. Pass `is_own_doing` if the user `news.by` caused the news in person, and
        not through an agent. The item is then marked as seen by that user, but is still unread for the work's agent.
        """
        values = {**vars(news), "phrase": wording_of(news.subject)}
        with self._db.write() as connection:
            item_id = connection.execute(_DELIVER, {"to": work, **values}).scalar_one()
            if is_own_doing:
                connection.execute(inbox_seen.insert(), {"user": news.by, "item": item_id})
            self._db.after_commit(self.arrived.fire)
        return InboxItem(id=item_id, read=False, **values)

    def items(
        self, work: str | None, *, unread: bool = False, limit: int, after: int | None = None, before: int | None = None
    ) -> list[InboxItem]:
        """Return a page of items in order of arrival.

        The page has the latest matching items. With `after` or `unread`, and no `before`, it has the earliest instead.
        """
        query = _ITEMS.where(inbox.c.work == work)
        if unread:
            query = query.where(inbox.c.read.is_(False))
        if after is not None:
            query = query.where(inbox.c.id > after)
        if before is not None:
            query = query.where(inbox.c.id < before)
        is_oldest_first = before is None and (unread or after is not None)
        rows = self._db.rows(query.order_by(inbox.c.id if is_oldest_first else inbox.c.id.desc()).limit(limit))
        return [InboxItem(**row._mapping) for row in (rows if is_oldest_first else rows[::-1])]

    def count_unread(self, work: str | None) -> int:
        return int(self._db.value(sa.select(sa.func.count()).where(inbox.c.work == work, inbox.c.read.is_(False))))

    def tallies(self) -> dict[str | None, tuple[int, ...]]:
        """Return, for each inbox, counts that change whenever an item arrives, is read or is seen."""
        counts = sa.func.count(), sa.func.count().filter(inbox.c.read), sa.func.count(inbox_seen.c.user)
        query = sa.select(inbox.c.work, *counts).outerjoin_from(inbox, inbox_seen, inbox_seen.c.item == inbox.c.id)
        return {work: tuple(tally) for work, *tally in self._db.rows(query.group_by(inbox.c.work))}

    def unseen(self, work: str | None, user: str, *, limit: int) -> Unread:
        """Return the unread items that a person has not seen.

        Messages come first, then news of works, then the rest. Each group has its latest item first.
        """
        conditions = (inbox.c.work == work, _unseen_by(user))
        urgency = sa.case({"message": 0, "work": 1}, value=inbox.c.layer, else_=2)
        rows = self._db.rows(_ITEMS.where(*conditions).order_by(urgency, inbox.c.id.desc()).limit(limit))
        count = self._db.value(sa.select(sa.func.count()).select_from(inbox).where(*conditions))
        return Unread(count=count, items=[InboxItem(**row._mapping) for row in rows])

    def mark_seen(self, work: str, ids: Collection[int] | None, user: str) -> int:
        unseen = sa.select(sa.literal(user), inbox.c.id).where(inbox.c.work == work, _unseen_by(user))
        chosen = unseen if ids is None else unseen.where(inbox.c.id.in_(ids))
        return self._db.execute(inbox_seen.insert().from_select(["user", "item"], chosen))

    def works_with_unseen(self, user: str) -> list[Any]:
        """Return the running works with news that a user has not seen.

        Those that the user created or claimed come first, and then those with the latest news.
        """
        mine = ((works.c.created_by == user) | works.c.claimed_by.is_not_distinct_from(user)).label("mine")
        query = sa.select(works.c.id, works.c.goal, mine).join_from(works, inbox)
        query = query.where(works.c.status == "running", _unseen_by(user)).group_by(works.c.id)
        return self._db.rows(query.order_by(mine.desc(), sa.func.max(inbox.c.id).desc()))

    def reword(self, work: str, change: Callable[[str], str]) -> None:
        """Apply `change` to the text of every item that came from a work, and scrub the old text from the database."""
        with self._db.write():
            for row in self._db.rows(inbox.select().filter_by(path=work)):
                if (subject := change(row.subject)) != row.subject:
                    # The translatable `phrase` holds the old text too, so it is dropped.
                    self._db.execute(inbox.update().filter_by(id=row.id).values(subject=subject, phrase=None))
        self._db.scrub()

    def mute_backlog(self, work: str) -> None:
        """Prevent the items that are already in the inbox from being typed into the work's agent as a prompt.

        A new agent reads those items in its brief, the text that it receives when it starts.
        """
        newest = sa.select(sa.func.coalesce(sa.func.max(inbox.c.id), 0)).scalar_subquery()
        self._db.execute(works.update().filter_by(id=work).values(woken_through=newest, wakes=0))

    def acknowledge(self, work: str | None, ids: Collection[int] | None) -> int:
        """Mark these items as read, or all of them."""
        unread = inbox.update().where(inbox.c.work == work, inbox.c.read.is_(False))
        return self._db.execute((unread if ids is None else unread.where(inbox.c.id.in_(ids))).values(read=True))


def _unseen_by(user: str) -> sa.ColumnElement[bool]:
    return inbox.c.read.is_(False) & ~sa.exists().where(inbox_seen.c.user == user, inbox_seen.c.item == inbox.c.id)
