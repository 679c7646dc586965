"""One queue for all that agents have left for a person: cards, decisions, proposals and memories."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from memorytalk.app.reviewing import Reviewing
from memorytalk.base.actor import Actor, credit
from memorytalk.base.ids import resolve_id
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.base.values.review import NearCard, ReviewItem, ReviewQueue, Ruling
from memorytalk.errors import Conflict
from memorytalk.knowledge.briefing.briefs import Briefs
from memorytalk.knowledge.metas.change import Change
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.standing import stamp_of
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.kinds.metas import gist_of
from memorytalk.knowledge.settling.proposals import Proposals
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations

_MOST_MEMORIES = 1000


@dataclass(frozen=True)
class _Waiting:
    item: ReviewItem
    rule: Callable[[Ruling, Actor], object]
    worklet: str | None = None
    own_cards: Sequence[str] = ()


@dataclass(frozen=True)
class Queue:
    _metas: Metas
    _proposals: Proposals
    _reviewing: Reviewing
    _briefs: Briefs
    _projects: Projects
    _conversations: Conversations

    def page(
        self, *, work: str | None = None, memories: bool = True, limit: int, offset: int = 0, by: Actor
    ) -> ReviewQueue:
        """Oldest first."""
        waiting = [
            each
            for each in self._all(by)
            if work in (None, each.item.work) and (memories or each.item.kind != "memory")
        ]
        return ReviewQueue(
            items=[self._in_context(each) for each in waiting[offset : offset + limit]], total=len(waiting)
        )

    def count_changes(self) -> int:
        """All but the memories."""
        return sum(1 for _ in self._unreviewed()) + len(self._proposals.all())

    def rule(self, ref: str, ruling: Ruling, *, base_rev: str | None = None, by: Actor) -> ReviewItem:
        with self._metas.repository.writer:
            waiting = {each.item.id: each for each in self._all(by)}
            found = waiting[resolve_id(ref, waiting, "item to review", hint="Someone may have reviewed it just now.")]
            if base_rev not in (None, found.item.rev):
                raise Conflict(Phrase("{!r} has changed since you read it.", found.item.title), hint="Read it again.")
            before = self._metas.repository.head
            found.rule(ruling, by)
            after = self._metas.repository.head
            return replace(found.item, commit=None if after.commit == before.commit else str(after.commit))

    def _all(self, by: Actor) -> list[_Waiting]:
        require(by, Permission.REVIEW)
        return sorted(
            [*self._unreviewed(), *self._proposed(), *self._memories(by)],
            key=lambda each: (each.item.date, each.item.id),
        )

    def _unreviewed(self) -> Iterator[_Waiting]:
        """A decision and its card are one item."""
        metas, trust = self._metas, self._metas.trust()
        found = {
            address: metas.read(address)
            for address in trust.unreviewed
            if address.path not in trust.successors or address.layer == "issue"
        }
        decided = {meta.fields.get("decision", {}).get("card") for meta in found.values()}
        for address, meta in found.items():
            if address.layer == "card" and address.path in decided:
                continue
            stamp, decision = stamp_of(metas.layers.known[address.layer], meta.files), meta.fields.get("decision", {})
            card = found.get(Address("card", decision.get("card", ""))) if decision else meta
            chosen = decision.get("position")
            options = [
                f"{'Chosen' if each.id == chosen else 'Rejected'}: {each.claim}" for each in meta.positions or ()
            ]
            item = ReviewItem(
                id=f"{address.layer}_{hashlib.sha256(address.path.encode()).hexdigest()[:12]}",
                kind="decision" if decision else "card",
                title=(card or meta).path,
                text="\n".join(filter(None, [card.body.strip() if card else meta.fields.get("question"), *options])),
                by=credit(stamp["by"], stamp.get("agent", "agent")),
                date=stamp.get("date", ""),
                rev=meta.rev + (card.rev if card and decision else ""),
                work=stamp.get("work"),
            )
            yield _Waiting(item, partial(self._rule_on_object, address), stamp.get("worklet"), [item.title])

    def _proposed(self) -> Iterator[_Waiting]:
        def rule(row: Any, ruling: Ruling, by: Actor) -> None:
            if ruling == "keep":
                with self._metas.change(by=by) as change:
                    self._proposals.stage(row, change)
            self._proposals.remove(row.id)

        for row in self._proposals.all():
            item = ReviewItem(
                id=row.id,
                kind="proposal",
                title=row.commits[0]["summary"],
                text=self._proposals.diff(row).patch,
                by=credit(row.user, row.agent),
                date=row.created_at,
                rev=row.base,
                work=row.work,
            )
            yield _Waiting(
                item, partial(rule, row), row.worklet, [each.path for each in self._proposals.addresses(row)]
            )

    def _memories(self, by: Actor) -> Iterator[_Waiting]:
        def rule(memory: str, ruling: Ruling, by: Actor) -> None:
            self._reviewing.review(memory, "keep" if ruling == "keep" else "erase", by=by)

        for memory in self._reviewing.queue(limit=_MOST_MEMORIES, by=by).memories:
            item = ReviewItem(
                id=memory.id,
                kind="memory",
                title=shorten(memory.content, 60),
                text=memory.content,
                by=credit(memory.owner, "agent"),
                date=memory.created_at,
                rev=memory.rev,
                work=memory.work,
                round=memory.quote,
            )
            yield _Waiting(item, partial(rule, memory.id))

    def _rule_on_object(self, address: Address, ruling: Ruling, by: Actor) -> None:
        with self._metas.change(by=by) as change:
            if ruling == "keep":
                change.put(address, change.files(address), "keep")
            elif address.layer == "card":
                change.remove(address)
            else:
                _undecide(change, address)

    def _in_context(self, waiting: _Waiting) -> ReviewItem:
        item = waiting.item
        if waiting.worklet and item.date:
            before_ns = int(datetime.fromisoformat(item.date).timestamp() * 1e9)
            prompt = self._conversations.stored.last_prompt(waiting.worklet, before_ns=before_ns)
            item = replace(item, round=prompt and shorten(prompt.text, 600))
        if item.kind == "proposal":
            near = [path for path in waiting.own_cards if self._metas.repository.head.has(Address("card", path))]
        else:
            near = self._briefs.cards_like(item.text, self._projects.owners_of(item.title), but=waiting.own_cards)
        return replace(item, nearest=[NearCard(path=path, text=gist_of(self._metas, path)) for path in near])


def _undecide(change: Change, issue: Address) -> None:
    """The question is open again, with its positions."""
    card = Address("card", change.document(issue).fields["decision"].get("card", issue.path))
    change.revise(issue, "discard", {"decision": None})
    fields = change.document(card).fields
    if "unreviewed" in fields and fields.get("issue") == issue.path:
        change.remove(card)
