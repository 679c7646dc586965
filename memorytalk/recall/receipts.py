"""Which agent was given which version of what."""

from dataclasses import dataclass, fields
from typing import Literal

import sqlalchemy as sa

from memorytalk.clock import timestamp
from memorytalk.models.agents import Receipt
from memorytalk.models.recall import Brief, BriefItem
from memorytalk.records import Database
from memorytalk.works.tables import receipt_items, receipts

_ITEM_FIELDS = [field.name for field in fields(BriefItem)]


@dataclass(frozen=True, kw_only=True)
class Recipient:
    agent: str
    conversation: str
    user: str
    work: str | None
    worklet: str | None


class Receipts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, recipient: Recipient, kind: Literal["brief", "prompt"], brief: Brief) -> None:
        with self._db.write() as connection:
            values = {"ts": timestamp(), "kind": kind, "tokens": brief.tokens, "in_context": True, **vars(recipient)}
            receipt = self._db.value(receipts.insert().values(values).returning(receipts.c.id))
            if items := [{"receipt": receipt, "position": at, **vars(item)} for at, item in enumerate(brief.items)]:
                connection.execute(receipt_items.insert(), items)

    def context_lost(self, conversation: str) -> None:
        """After compaction or a resume, everything is new to the agent again."""
        self._db.execute(
            receipts.update().filter_by(conversation=conversation, in_context=True).values(in_context=False)
        )

    def is_briefed(self, conversation: str) -> bool:
        held = sa.select(receipts.c.id).filter_by(conversation=conversation, in_context=True, kind="brief")
        return self._db.value(held) is not None

    def given(self, conversation: str) -> set[str]:
        """The versions that the agent still has in its context. A title in a brief's catalogue does not count."""
        query = sa.select(receipt_items).join(receipts).filter_by(conversation=conversation, in_context=True)
        rows = self._db.rows(query.where((receipt_items.c.shown == "full") | (receipts.c.kind == "prompt")))
        return {_item(row).version for row in rows}

    def of_work(self, work: str, *, limit: int, before: int | None = None) -> list[Receipt]:
        """Newest first."""
        query = receipts.select().filter_by(work=work).order_by(receipts.c.id.desc()).limit(limit)
        rows = self._db.rows(query if before is None else query.where(receipts.c.id < before))
        items: dict[int, list[BriefItem]] = {row.id: [] for row in rows}
        for row in self._db.rows(
            receipt_items.select().where(receipt_items.c.receipt.in_(items)).order_by(receipt_items.c.position)
        ):
            items[row.receipt].append(_item(row))
        stored = [field.name for field in fields(Receipt) if field.name in receipts.c]
        return [Receipt(**{name: getattr(row, name) for name in stored}, items=items[row.id]) for row in rows]


def _item(row: sa.Row[tuple[object, ...]]) -> BriefItem:
    return BriefItem(**{name: getattr(row, name) for name in _ITEM_FIELDS})
