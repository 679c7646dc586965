"""Store and query receipts, which record which version of each item an agent was given, and when.

A work is a task that agents run on, and a worklet is an agent or a shell in a work. A brief is any text that an agent
is given, with the list of its items.
"""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import Actor, credit
from memorytalk.base.clock import nanoseconds, timestamp
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.sql import Database
from memorytalk.base.values.agents import Receipt, ReceiptKind
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.works.tables import edits, receipt_items, receipts, worklets, works

# Rows of these kinds are in the table of receipts, but only mark an event, so listings leave them out. The methods
# `resumed`, `found_nothing` and `said` write them.
RESUMED, FOUND_NOTHING, SAID = "resumed", "nothing", "said"
_MOST_PER_CONVERSATION = 1000
_ITEM_FIELDS = [field.name for field in fields(BriefItem)]
_RECEIPT_FIELDS = [field.name for field in fields(Receipt) if field.name in receipts.c]
# An agent holds an item if it was given its text, or a correction of it, and its context has not been compacted since.
_HELD = (
    sa.select(receipt_items)
    .join_from(receipt_items, receipts)
    .where(receipts.c.in_context)
    .where((receipt_items.c.shown != "title") | (receipts.c.kind == "correction"))
)
# Every prompt runs these queries, so they are built once.
_IN_CONTEXT = (receipts.c.conversation == sa.bindparam("conversation")) & receipts.c.in_context
_IN_ORDER = receipts.c.id, receipt_items.c.position
_HELD_IN_ORDER = _HELD.where(_IN_CONTEXT).order_by(*_IN_ORDER)
_IS_LISTED = (receipt_items.c.shown == "title") & (receipt_items.c.kind != "passage")
# These items need not be given again. An item that a first brief or a tool only listed by title is not among them,
# unless it is a passage.
_GIVEN = (
    sa.select(receipt_items)
    .join(receipts)
    .where(_IN_CONTEXT, ~_IS_LISTED | ((receipts.c.kind != "brief") & (receipts.c.kind != "tool")))
    .order_by(*_IN_ORDER)
)
# This selects whichever came last in the agent's context: a first brief, or the resuming of the conversation.
_LAST_START = (
    sa.select(receipts.c.kind)
    .where(_IN_CONTEXT, (receipts.c.kind == "brief") | (receipts.c.kind == RESUMED))
    .order_by(receipts.c.id.desc())
    .limit(1)
)
# A memory does not count as given if the agent's own user said it, or if a correction only told the agent that it has
# ended.
_MEMORIES_GIVEN = receipt_items.select().where(
    receipt_items.c.kind == "memory",
    receipt_items.c.standing.not_in(["superseded", "dropped"]),
    receipt_items.c.receipt.not_in(sa.select(receipts.c.id).filter_by(kind=SAID)),
)
# A worklet's agent is live until it ends or starts another conversation. Any other agent is live while its work runs.
_HELD_BY_LIVE_AGENTS = (
    _HELD.where(receipt_items.c.kind == "card")
    .add_columns(receipts.c.work, receipts.c.agent, receipts.c.user)
    .join_from(receipts, works, works.c.id == receipts.c.work)
    .outerjoin_from(receipts, worklets, worklets.c.id == receipts.c.worklet)
    .where(works.c.status == "running", worklets.c.ended_at.is_(None))
    .where(sa.func.coalesce(worklets.c.conversation, receipts.c.conversation) == receipts.c.conversation)
)


@dataclass(frozen=True, kw_only=True)
class Recipient:
    """A recipient is an agent in one conversation. A subagent's conversation is named `parent/subagent`."""

    agent: str
    conversation: str
    user: str
    work: str | None
    worklet: str | None
    project: str | None = None

    @property
    def is_subagent(self) -> bool:
        return "/" in self.conversation

    @property
    def main_conversation(self) -> str:
        """Return the recipient's conversation or, for a subagent, its parent's."""
        return self.conversation.partition("/")[0]


class Receipts:
    """This class stores receipts. On a full disk it drops them without raising, so that briefs and rules still work."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, recipient: Recipient, kind: ReceiptKind, brief: Brief) -> int | None:
        """Store a receipt for a brief, and return its id, or None if the disk is full."""
        with if_there_is_room():
            return self._insert(recipient, kind, brief)
        return None

    def _insert(self, recipient: Recipient, kind: str, brief: Brief) -> int:
        with self._db.write() as connection:
            values = {"ts": timestamp(), "kind": kind, "tokens": brief.tokens, "in_context": True, **vars(recipient)}
            receipt = self._db.insert(receipts, **values)
            if items := [{"receipt": receipt, "position": at, **vars(item)} for at, item in enumerate(brief.items)]:
                connection.execute(receipt_items.insert(), items)
        return int(receipt)

    @if_there_is_room()
    def reassign(self, receipt: int, recipient: Recipient) -> None:
        self._db.execute(receipts.update().filter_by(id=receipt).values(vars(recipient)))

    def latest_recipient(self, by: Actor) -> Recipient | None:
        """Return the conversation that a call from a work most likely comes from, which is never a subagent's."""
        query = receipts.select().filter_by(work=by.work, worklet=by.worklet, user=by.name)
        query = query.where(~receipts.c.conversation.contains("/"), receipts.c.conversation != "")
        row = self._db.row(query.order_by(receipts.c.id.desc()).limit(1)) if by.work else None
        return Recipient(**{field.name: getattr(row, field.name) for field in fields(Recipient)}) if row else None

    @if_there_is_room()
    def said(self, recipient: Recipient, items: list[BriefItem]) -> None:
        """Record that an agent holds these instructions because its user gave them, and not because we did."""
        self._insert(recipient, SAID, Brief(text="", tokens=0, items=items, omitted=0))

    def found_nothing(self, recipient: Recipient) -> None:
        """Record that recall ran for this agent and had nothing to give."""
        self._mark(recipient, FOUND_NOTHING)

    @if_there_is_room()
    def _mark(self, recipient: Recipient, kind: str) -> None:
        self._db.insert(receipts, ts=timestamp(), kind=kind, tokens=0, in_context=True, **vars(recipient))

    @if_there_is_room()
    def edited(self, work: str, files: Collection[str]) -> None:
        """Record that a work's agent has just edited these files."""
        with self._db.write():
            self._db.execute(edits.delete().where(edits.c.work == work, edits.c.file.in_(files)))
            self._db.execute(edits.insert().values([{"work": work, "file": file, "ts": timestamp()} for file in files]))

    def edited_since(self, work: str, moment: str) -> list[str]:
        return [row.file for row in self._db.rows(edits.select().filter_by(work=work).where(edits.c.ts >= moment))]

    @if_there_is_room()
    def context_lost(self, conversation: str) -> None:
        """Record that a conversation was compacted, so that everything counts as new to its agent again."""
        self._db.execute(
            receipts.update().filter_by(conversation=conversation, in_context=True).values(in_context=False)
        )

    def resumed(self, recipient: Recipient) -> None:
        """Record that a conversation was resumed.

        Its agent is due a new brief, but still holds what it was given, and so still gets corrections.
        """
        self._mark(recipient, RESUMED)

    def is_briefed(self, conversation: str) -> bool:
        """Return whether the agent has had a brief since its conversation was last compacted or resumed."""
        return any(row.kind == "brief" for row in self._db.rows(_LAST_START, conversation=conversation))

    def first_since(self, conversation: str, seconds: int) -> int | None:
        """Return the time of the conversation's first receipt at or after `seconds`. Both are Unix times."""
        first = sa.select(sa.func.min(receipts.c.ts)).filter_by(conversation=conversation)
        stamp = self._db.value(first.where(receipts.c.ts >= timestamp(seconds)))
        return nanoseconds(stamp) // 10**9 if stamp else None

    def given(self, conversation: str) -> list[BriefItem]:
        """Return the items that the agent has in its context, and so need not be given again. See `_GIVEN`."""
        return list(map(_item, self._db.rows(_GIVEN, conversation=conversation)))

    def items_in_context(self, conversation: str, kind: str = "card") -> list[BriefItem]:
        """Return the items of one kind whose text the agent has, or that it was corrected on, oldest first."""
        return self.items_in_context_by_kind(conversation).get(kind, [])

    def items_in_context_by_kind(self, conversation: str) -> dict[str, list[BriefItem]]:
        items_by_kind: dict[str, list[BriefItem]] = {}
        for row in self._db.rows(_HELD_IN_ORDER, conversation=conversation):
            items_by_kind.setdefault(row.kind, []).append(_item(row))
        return items_by_kind

    def cards_given(self, work: str) -> set[str]:
        """Return the paths of the cards whose text any of a work's agents was given."""
        query = sa.select(receipt_items.c.path).join_from(receipt_items, receipts).where(receipts.c.work == work)
        return {
            row.path
            for row in self._db.rows(query.where(receipt_items.c.kind == "card", receipt_items.c.shown != "title"))
        }

    def any_live_holder(self) -> bool:
        return self._db.row(_HELD_BY_LIVE_AGENTS.limit(1)) is not None

    def live_holders(self, versions: Collection[tuple[str, str]], *, unless: str = "") -> set[str]:
        """Return the works whose live agents hold a card in one of these versions, each a path and a revision.

        A card that was given with the standing `unless` does not count.
        """
        query = _HELD_BY_LIVE_AGENTS.where(receipt_items.c.path.in_({path for path, _ in versions}))
        return {row.work for row in self._db.rows(query) if (row.path, row.rev) in versions and row.standing != unless}

    def live_agents(self, paths: Collection[str]) -> list[str]:
        """Return readable names for the live agents that hold any version of the cards at these paths."""
        rows = self._db.rows(_HELD_BY_LIVE_AGENTS.where(receipt_items.c.path.in_(paths)))
        return sorted({f"{credit(row.user, row.agent)} in {row.work}" for row in rows})

    def is_alone(self, recipient: Recipient) -> bool:
        """Return whether no other terminal is running in the recipient's work."""
        others = worklets.select().filter_by(work=recipient.work, ended_at=None).where(worklets.c.cwd.is_not(None))
        return self._db.row(others.where(worklets.c.id != recipient.worklet)) is None

    def of_work(self, work: str, *, limit: int, before: int | None = None) -> list[Receipt]:
        """Return a page of a work's receipts, newest first."""
        return self._page(receipts.c.work == work, limit, before)

    def readable_in(
        self, conversation: str, owner: str | None, *, limit: int, before: int | None = None
    ) -> list[Receipt]:
        """Return a page of the receipts of a conversation and its subagents, newest first.

        Receipts from outside a work are included only if they are `owner`'s.
        """
        name = receipts.c.conversation
        is_within = (name == conversation) | name.startswith(f"{conversation}/", autoescape=True)
        return self._page(is_within & (receipts.c.work.is_not(None) | (receipts.c.user == owner)), limit, before)

    def _page(self, condition: sa.ColumnElement[bool], limit: int, before: int | None) -> list[Receipt]:
        query = receipts.select().where(condition, receipts.c.kind.not_in([RESUMED, FOUND_NOTHING, SAID]))
        query = query.order_by(receipts.c.id.desc()).limit(limit)
        return self._with_items(query if before is None else query.where(receipts.c.id < before))

    def of_conversation(self, conversation: str, subagent: str | None, *, until: str) -> list[Receipt]:
        """Return the receipts of an agent, or of one of its subagents, up to a moment, oldest first."""
        # A subagent's transcript may have this prefix before the name by which its hooks know it.
        names = [f"{conversation}/{name}" for name in (subagent, subagent.removeprefix("agent-"))] if subagent else []
        query = receipts.select().where(receipts.c.conversation.in_(names or [conversation]), receipts.c.ts <= until)
        query = query.where(receipts.c.kind.not_in([RESUMED, FOUND_NOTHING, SAID]))
        return self._with_items(query.order_by(receipts.c.id.desc()).limit(_MOST_PER_CONVERSATION))[::-1]

    def _with_items(self, query: sa.Select[Any]) -> list[Receipt]:
        rows = self._db.rows(query)
        items: dict[int, list[BriefItem]] = {row.id: [] for row in rows}
        for row in self._db.rows(
            receipt_items.select().where(receipt_items.c.receipt.in_(items)).order_by(receipt_items.c.position)
        ):
            items[row.receipt].append(_item(row))
        return [_receipt(row, items[row.id]) for row in rows]

    def uses(self, path: str) -> list[Receipt]:
        """Return the receipts that gave a card's text, oldest first, each with only that card's item."""
        query = receipt_items.select().filter_by(kind="card", path=path).where(receipt_items.c.shown != "title")
        query = query.where(receipt_items.c.standing != "dropped")  # A correction about its deletion is not a use.
        return self._with_only(query)

    def uses_of_memory(self, id: str) -> list[Receipt]:
        """Return the receipts that gave a memory, oldest first, with only that memory's item."""
        return self._with_only(_MEMORIES_GIVEN.filter_by(id=id))

    def times_given(self, memories: Collection[str]) -> dict[str, int]:
        """Count the receipts that gave each of these memories, by its id."""
        id = receipt_items.c.id
        query = _MEMORIES_GIVEN.with_only_columns(id, sa.func.count().label("times")).where(id.in_(memories))
        return {row.id: row.times for row in self._db.rows(query.group_by(id))} if memories else {}

    def _with_only(self, query: sa.Select[Any]) -> list[Receipt]:
        """Return the receipts of the items that the query selects, each with only that item."""
        items = {row.receipt: _item(row) for row in self._db.rows(query)}
        has_item = receipts.c.id.in_(query.with_only_columns(receipt_items.c.receipt))
        rows = self._db.rows(receipts.select().where(has_item).order_by(receipts.c.id))
        return [_receipt(row, [items[row.id]]) for row in rows if row.id in items]


def _receipt(row: sa.Row[tuple[object, ...]], items: list[BriefItem]) -> Receipt:
    return Receipt(**{name: getattr(row, name) for name in _RECEIPT_FIELDS}, items=items)


def _item(row: sa.Row[tuple[object, ...]]) -> BriefItem:
    return BriefItem(**{name: getattr(row, name) for name in _ITEM_FIELDS})
