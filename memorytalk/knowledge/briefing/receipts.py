"""Which agent was given which version of what."""

from collections.abc import Collection
from dataclasses import dataclass, fields

import sqlalchemy as sa

from memorytalk.base.clock import timestamp
from memorytalk.base.sql import Database
from memorytalk.base.values.agents import Receipt, ReceiptKind
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.works.tables import receipt_items, receipts, worklets, works

# Not a receipt, but a mark among them.
_RESUMED = "resumed"
_ITEM_FIELDS = [field.name for field in fields(BriefItem)]
_RECEIPT_FIELDS = [field.name for field in fields(Receipt) if field.name in receipts.c]
_HELD_CARDS = (
    sa.select(receipt_items)
    .join_from(receipt_items, receipts)
    .where(receipts.c.in_context, receipt_items.c.kind == "card")
    .where((receipt_items.c.shown != "title") | (receipts.c.kind == "correction"))
)
# A worklet's agent is live until it ends, or starts another conversation. Of others we only know the work.
_HELD_BY_LIVE_AGENTS = (
    _HELD_CARDS.add_columns(receipts.c.work)
    .join_from(receipts, works, works.c.id == receipts.c.work)
    .outerjoin_from(receipts, worklets, worklets.c.id == receipts.c.worklet)
    .where(works.c.status == "running", worklets.c.ended_at.is_(None))
    .where(sa.func.coalesce(worklets.c.conversation, receipts.c.conversation) == receipts.c.conversation)
)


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

    def record(self, recipient: Recipient, kind: ReceiptKind, brief: Brief) -> None:
        with self._db.write() as connection:
            values = {"ts": timestamp(), "kind": kind, "tokens": brief.tokens, "in_context": True, **vars(recipient)}
            receipt = self._db.value(receipts.insert().values(values).returning(receipts.c.id))
            if items := [{"receipt": receipt, "position": at, **vars(item)} for at, item in enumerate(brief.items)]:
                connection.execute(receipt_items.insert(), items)

    def context_lost(self, conversation: str) -> None:
        """After compaction, everything is new to the agent again."""
        self._db.execute(
            receipts.update().filter_by(conversation=conversation, in_context=True).values(in_context=False)
        )

    def resumed(self, recipient: Recipient) -> None:
        """It is due a brief, but still holds what it was given, and may need correcting on that."""
        marker = {"ts": timestamp(), "kind": _RESUMED, "tokens": 0, "in_context": True, **vars(recipient)}
        self._db.execute(receipts.insert().values(marker))

    def is_briefed(self, conversation: str) -> bool:
        kinds = sa.select(receipts.c.kind).filter_by(conversation=conversation, in_context=True)
        latest = kinds.where(receipts.c.kind.in_(["brief", _RESUMED])).order_by(receipts.c.id.desc())
        return bool(self._db.value(latest) == "brief")

    def given(self, conversation: str) -> set[str]:
        """The versions that the agent still has in its context. A title in a brief's catalogue does not count."""
        query = sa.select(receipt_items).join(receipts).filter_by(conversation=conversation, in_context=True)
        rows = self._db.rows(query.where((receipt_items.c.shown != "title") | (receipts.c.kind != "brief")))
        return {_item(row).version for row in rows}

    def held(self, conversation: str) -> list[BriefItem]:
        """The cards that the agent has in full, or was corrected on, in the order in which it got them."""
        query = _HELD_CARDS.where(receipts.c.conversation == conversation)
        return [_item(row) for row in self._db.rows(query.order_by(receipts.c.id, receipt_items.c.position))]

    def passages(self, conversation: str) -> list[BriefItem]:
        query = sa.select(receipt_items).join_from(receipt_items, receipts).where(receipt_items.c.kind == "passage")
        query = query.where(receipts.c.in_context, receipts.c.conversation == conversation)
        return [_item(row) for row in self._db.rows(query.order_by(receipts.c.id, receipt_items.c.position))]

    def any_live_holder(self) -> bool:
        return self._db.row(_HELD_BY_LIVE_AGENTS.limit(1)) is not None

    def live_holders(self, versions: Collection[tuple[str, str]], *, unless: str = "") -> set[str]:
        """The works whose live agents hold one of these paths and revisions, `unless` with that standing."""
        query = _HELD_BY_LIVE_AGENTS.where(receipt_items.c.path.in_({path for path, _ in versions}))
        return {row.work for row in self._db.rows(query) if (row.path, row.rev) in versions and row.standing != unless}

    def is_alone(self, recipient: Recipient) -> bool:
        """Whether no other terminal is running in its work."""
        others = worklets.select().filter_by(work=recipient.work, ended_at=None).where(worklets.c.cwd.is_not(None))
        return self._db.row(others.where(worklets.c.id != recipient.worklet)) is None

    def of_work(self, work: str, *, limit: int, before: int | None = None) -> list[Receipt]:
        """Newest first."""
        query = (
            receipts.select()
            .filter_by(work=work)
            .where(receipts.c.kind != _RESUMED)
            .order_by(receipts.c.id.desc())
            .limit(limit)
        )
        rows = self._db.rows(query if before is None else query.where(receipts.c.id < before))
        items: dict[int, list[BriefItem]] = {row.id: [] for row in rows}
        for row in self._db.rows(
            receipt_items.select().where(receipt_items.c.receipt.in_(items)).order_by(receipt_items.c.position)
        ):
            items[row.receipt].append(_item(row))
        return [_receipt(row, items[row.id]) for row in rows]

    def uses(self, path: str) -> list[Receipt]:
        """Each time that a card was given in full, oldest first, with only that card's item."""
        query = receipt_items.select().filter_by(kind="card", path=path, shown="full")
        query = query.where(receipt_items.c.standing != "dropped")  # Word of its deletion is no use of it.
        items = {row.receipt: _item(row) for row in self._db.rows(query)}
        giving = receipts.c.id.in_(query.with_only_columns(receipt_items.c.receipt))
        rows = self._db.rows(receipts.select().where(giving).order_by(receipts.c.id))
        return [_receipt(row, [items[row.id]]) for row in rows if row.id in items]


def _receipt(row: sa.Row[tuple[object, ...]], items: list[BriefItem]) -> Receipt:
    return Receipt(**{name: getattr(row, name) for name in _RECEIPT_FIELDS}, items=items)


def _item(row: sa.Row[tuple[object, ...]]) -> BriefItem:
    return BriefItem(**{name: getattr(row, name) for name in _ITEM_FIELDS})
