"""Summarize from the receipts whether recall is helping, and let a person mark an item as wrong.

Recall chooses the items, such as cards and passages of documents, that are given to an agent, and a receipt records
each choice. An exchange is a prompt of a past conversation together with its replies.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from memorytalk.app.projects.sources import Sources
from memorytalk.base.actor import Actor
from memorytalk.base.names import top_folder
from memorytalk.base.permissions import Permission, require
from memorytalk.base.sql import Database
from memorytalk.base.text import shorten
from memorytalk.base.values.report import RecallSummary, Tally
from memorytalk.knowledge.briefing.receipts import FOUND_NOTHING
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.projects import Projects
from memorytalk.works.tables import receipt_items, receipts
from memorytalk.works.trace.rounds import is_private_to
from memorytalk.works.trace.tables import rounds

_LISTED = 10
# A prompt is recorded in the conversation within this time of its hook.
_NEAR_NS = 5 * 10**9


@dataclass(frozen=True)
class RecallStats:
    _db: Database
    _trace: Database
    _metas: Metas
    _actions: Actions
    _sources: Sources
    _projects: Projects

    def since(self, moment: str, project: str | None = None, *, by: Actor) -> RecallSummary:
        project = project and self._projects.get(project).name
        in_scope = (receipts.c.ts >= moment) & (receipts.c.project == project if project else sa.true())
        found_nothing = receipts.select().where(in_scope, receipts.c.kind == FOUND_NOTHING)
        # The caller's private prompts are quoted only if this report is not being read inside a work, where the team
        # could see them.
        owner = None if by.visible_in_work else by.private_owner
        readable = found_nothing.where(receipts.c.work.is_not(None) | (receipts.c.user == owner))
        # Read more than will be listed, since some prompts are repeats or cannot be found.
        latest_empty_receipts = self._db.rows(readable.order_by(receipts.c.id.desc()).limit(5 * _LISTED))
        never_given = self._never_given(project)
        return RecallSummary(
            tokens=self._db.value(sa.select(sa.func.sum(receipts.c.tokens)).where(in_scope)) or 0,
            most_given=self._tallies(in_scope & (receipts.c.kind != "refusal")),
            never_given=never_given[:_LISTED],
            never_given_count=len(never_given),
            stopped_edits=self._tallies(in_scope & (receipts.c.kind == "refusal")),
            unanswered=list(dict.fromkeys(self._prompts(latest_empty_receipts)))[:_LISTED],
            unanswered_count=self._db.value(found_nothing.with_only_columns(sa.func.count())),
        )

    def mark_wrong(self, item: str, reason: str, *, by: Actor) -> str:
        """Dispute a card, or mute a source or an exchange. Return "disputed" or "muted" to say which was done."""
        require(by, Permission.MARK_WRONG)
        # A source's id has the form `PROJECT:NAME`, but a card's path may contain a colon too.
        if ":" in item and not self._metas.repository.head.has(Address("card", item)):
            self._sources.mute(self._part_given(item, by), muted=True, by=by)
            return "muted"
        self._actions.act(self._metas.address("card", item), "dispute", {"claim": reason or "This is wrong."}, by=by)
        return "disputed"

    def _part_given(self, source: str, by: Actor) -> str:
        """Return the id of the part of a source to mute.

        For a conversation, that is the exchange that was last given to one of the caller's agents, or else to any
        agent. For another kind of source, or a conversation that was never given, it is the whole source.
        """
        source = self._sources.read(source, by=by).id
        query = sa.select(receipt_items.c.path).join_from(receipt_items, receipts)
        query = query.where(receipt_items.c.kind == "passage", receipt_items.c.shown == "full")
        query = query.where(receipt_items.c.path.startswith(f"{source} exchange ", autoescape=True))
        latest = query.order_by((receipts.c.user == by.name).desc(), receipts.c.id.desc()).limit(1)
        return self._db.value(latest) or source

    def _tallies(self, within: sa.ColumnElement[bool]) -> list[Tally]:
        item = receipt_items.c
        query = sa.select(item.kind, item.path, sa.func.count().label("times")).join_from(receipt_items, receipts)
        # Passages of conversations, whose standing is "said", are left out because they may be private.
        query = query.where(within, item.kind.in_(["card", "passage"]), item.shown != "title", item.standing != "said")
        rows = self._db.rows(query.group_by(item.kind, item.path).order_by(sa.desc("times"), item.path).limit(_LISTED))
        return [Tally(**row._mapping) for row in rows]

    def _never_given(self, project: str | None) -> list[str]:
        """Return the cards whose text was never given, oldest first, since those have had the most chances."""
        query = sa.select(receipt_items.c.path).where(receipt_items.c.kind == "card", receipt_items.c.shown != "title")
        given_paths = {row.path for row in self._db.rows(query.distinct())}
        given_or_superseded = given_paths | self._metas.catalog.successors().keys()
        hidden_folders = set(self._projects.folders_hidden_from([project] if project else []))
        return [
            path
            for path in self._metas.catalog.cards()
            if path not in given_or_superseded and top_folder(path) not in hidden_folders
        ]

    def _prompts(self, empty_receipts: list[Any]) -> Iterator[str]:
        """Yield the prompt nearest in time to each receipt.

        A receipt's time has only whole seconds, so two receipts may have the same nearest prompt. Each prompt is
        therefore matched only once.
        """
        used_ids: list[int] = []
        for receipt in empty_receipts:
            mid_second_ns = int(datetime.fromisoformat(receipt.ts).timestamp()) * 10**9 + 10**9 // 2
            query = sa.select(rounds.c.id, rounds.c.text).filter_by(conversation=receipt.conversation, role="human")
            query = query.where(rounds.c.work == receipt.work if receipt.work else is_private_to(receipt.user))
            query = query.where(
                rounds.c.time_ns.between(mid_second_ns - _NEAR_NS, mid_second_ns + _NEAR_NS),
                rounds.c.id.not_in(used_ids),
            )
            if row := self._trace.row(query.order_by(sa.func.abs(rounds.c.time_ns - mid_second_ns)).limit(1)):
                used_ids.append(row.id)
                yield shorten(row.text, 160)
