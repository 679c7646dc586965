"""Render a work's unread news for its agent, whether it is given in the middle of a turn or wakes the agent.

A work is a task that an agent runs on, and news is what arrives in the work's inbox.
"""

import textwrap

import sqlalchemy as sa

from memorytalk.base.disk import if_there_is_room
from memorytalk.base.prompts import AUTOMATIC_PREFIX
from memorytalk.base.quotes import inline, quoted
from memorytalk.base.sql import Database
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import Brief
from memorytalk.base.values.works import InboxItem
from memorytalk.knowledge.briefing.lines import inbox_entry
from memorytalk.knowledge.briefing.notices import ROUTED_BY_RECEIPTS
from memorytalk.knowledge.recall.budget import clipped
from memorytalk.works.inbox import Inbox
from memorytalk.works.tables import works

OPENING = f"{AUTOMATIC_PREFIX} News in your work's inbox. It comes from teammates and agents, not from your user."
# One message lists at most this many inbox items, and cuts each to this many tokens.
_MOST_ITEMS, _ITEM_TOKENS = 20, 1250
_MOST_FETCHED = 1000


class Messages:
    def __init__(self, db: Database, inbox: Inbox) -> None:
        self._db, self._inbox = db, inbox

    def pending(self, work: str, *, budget: int) -> Brief:
        """Return the unread news that the agent has not been given yet.

        Items that do not fit are only counted, and left to the `inbox` tool. Corrections are left out, since hooks give
        them separately.
        """
        last_given_id = self._db.value(sa.select(works.c.woken_through).filter_by(id=work))
        unread = self._inbox.items(work, unread=True, after=last_given_id, limit=_MOST_FETCHED)
        items = [item for item in unread if item.routed_by != ROUTED_BY_RECEIPTS]
        lines = [OPENING]
        for count, item in enumerate(items):
            entry = _describe(item, min(_ITEM_TOKENS, budget // 2))
            if count == _MOST_ITEMS or tokens_in("\n".join([*lines, entry])) > budget:
                lines.append(f"{len(items) - count} more are in the `inbox` tool.")
                break
            lines.append(entry)
        text = "\n".join(lines) if items else ""
        return Brief(text=text, tokens=tokens_in(text), items=[inbox_entry(item)[1] for item in items], omitted=0)

    @if_there_is_room()
    def heard(self, work: str, brief: Brief) -> None:
        """Record that the agent was given this news, so that it is not given again."""
        if newest_id := max((int(item.id or 0) for item in brief.items if item.kind == "inbox"), default=0):
            update = works.update().where(works.c.id == work, works.c.woken_through < newest_id)
            self._db.execute(update.values(woken_through=newest_id))


def _describe(item: InboxItem, tokens: int) -> str:
    text = textwrap.indent(quoted(clipped(item.subject, tokens)), "  ")
    return inline(f"- {item.layer} {item.path}") + f", by {inline(item.by)}:\n{text}"
