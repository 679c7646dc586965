"""One queue for all that agents have left for a person: cards, decisions, proposals and memories."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from memorytalk.app.reviewing import Reviewing
from memorytalk.base.actor import Actor, credit
from memorytalk.base.ids import resolve_id
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable, shorten
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.metas import Meta
from memorytalk.base.values.review import NearCard, ReviewItem, ReviewQueue, Ruling, Rulings
from memorytalk.errors import Conflict, Invalid, NotFound
from memorytalk.knowledge.briefing.briefs import Briefs
from memorytalk.knowledge.metas.change import Change
from memorytalk.knowledge.metas.deciding import warn_of_ended_rules
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.rejections import outcome_of
from memorytalk.knowledge.metas.standing import stamp_of
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.kinds.metas import gist_of
from memorytalk.knowledge.settling.proposals import Proposals
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations

_MOST_MEMORIES = 10_000
_REFUSALS = (Conflict, Invalid, NotFound)
_TAKEN = "Someone may have reviewed it just now."


@dataclass(frozen=True)
class _Waiting:
    item: ReviewItem
    # Returns warnings.
    rule: Callable[[Ruling, Actor], list[str]]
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
    _inbox: Inbox

    def page(
        self,
        *,
        work: str | None = None,
        memories: bool = True,
        discarded: bool = False,
        limit: int,
        offset: int = 0,
        by: Actor,
    ) -> ReviewQueue:
        """List what waits, oldest first; or with `discarded`, the discarded proposals, latest first."""
        require(by, Permission.REVIEW)
        if discarded:
            rows = sorted(self._proposals.all(discarded=True), key=lambda row: row.created_at, reverse=True)
            waiting = [self._proposal(row) for row in rows if work in (None, row.work)]
        else:
            waiting = self._waiting(work, memories, by)
        return ReviewQueue(
            items=[self._in_context(each) for each in waiting[offset : offset + limit]], total=len(waiting)
        )

    def count_changes(self) -> int:
        """All but the memories."""
        return sum(1 for _ in self._unreviewed()) + len(self._proposals.all())

    def rule(self, ref: str, ruling: Ruling, *, base_rev: str | None = None, by: Actor) -> ReviewItem:
        require(by, Permission.REVIEW)
        objects = self._objects()
        if ref not in objects and not self._find(ref, objects, by):  # It may be a part of an id.
            rows = [*self._proposals.all(), *self._proposals.all(discarded=True)]
            memories = self._reviewing.queue(limit=_MOST_MEMORIES, by=by).memories
            ref = resolve_id(ref, [*objects, *(each.id for each in [*rows, *memories])], "item to review", hint=_TAKEN)
        return self._rule(ref, objects, ruling, base_rev, by)

    def rule_on_all(self, work: str, ruling: Ruling, *, by: Actor) -> Rulings:
        """Rule on all that a work's agents left. A refusal of one item stops no other."""
        require(by, Permission.REVIEW)
        rulings = Rulings(done=[], refused=[])
        with self._metas.repository.writer:
            waiting, objects = [each.item for each in self._waiting(work, True, by)], self._objects()
            self._rule_together([item for item in waiting if item.id in objects], objects, ruling, rulings, by)
        for item in (item for item in waiting if item.id not in objects):
            with _noting_refusal(rulings):
                rulings.done.append(self._rule(item.id, objects, ruling, item.rev, by))
        return rulings

    def _rule_together(
        self, items: Sequence[ReviewItem], objects: Mapping[str, Address], ruling: Ruling, rulings: Rulings, by: Actor
    ) -> None:
        """Cards and decisions make one change, because every commit costs time for each card in their folder."""
        if len(items) == 1:
            with _noting_refusal(rulings):
                rulings.done.append(self._rule(items[0].id, objects, ruling, None, by))
        elif items:
            try:
                with self._metas.change(by=by) as change:
                    for item in items:
                        _stage_ruling(change, objects[item.id], ruling)
                    for layer in ("issue", "card"):
                        change.summarize(layer, f"{ruling} {len(items)} items of {items[0].work}")
            except _REFUSALS:
                for half in (items[: len(items) // 2], items[len(items) // 2 :]):
                    self._rule_together(half, objects, ruling, rulings, by)
            else:
                commit = str(self._metas.repository.head.commit)
                rulings.done.extend(replace(item, commit=commit) for item in items)

    def _rule(
        self, item: str, objects: Mapping[str, Address], ruling: Ruling, base_rev: str | None, by: Actor
    ) -> ReviewItem:
        with self._metas.repository.writer:
            if (found := self._find(item, objects, by)) is None:
                raise NotFound(Phrase("There is no {} {!r}.", Phrase("item to review"), item), hint=_TAKEN)
            if base_rev not in (None, found.item.rev):
                raise Conflict(Phrase("{!r} has changed since you read it.", found.item.title), hint="Read it again.")
            if (ruling == "restore") != bool(discarder := found.item.discarded_by):
                raise _discarded(found.item) if discarder else _not_discarded(found.item)
            before = self._metas.repository.head.commit
            warnings = found.rule(ruling, by)
            after = self._metas.repository.head.commit
        commit = None if after == before else str(after)
        discarder = by.name if (found.item.kind, ruling) == ("proposal", "discard") else None
        return replace(found.item, commit=commit, discarded_by=discarder, warnings=warnings)

    def _find(self, item: str, objects: Mapping[str, Address], by: Actor) -> _Waiting | None:
        if item in objects:
            return self._object(objects[item])
        if row := self._proposals.find(item := printable(item)):
            return self._proposal(row)
        return self._memory(memory) if (memory := self._reviewing.waiting(item, by=by)) else None

    def _waiting(self, work: str | None, memories: bool, by: Actor) -> list[_Waiting]:
        found = [each for each in self._unreviewed() if work in (None, each.item.work)]
        found += [self._proposal(row) for row in self._proposals.all() if work in (None, row.work)]
        if memories:
            found += map(self._memory, self._reviewing.queue(limit=_MOST_MEMORIES, work=work, by=by).memories)
        return sorted(found, key=lambda each: (each.item.date, each.item.id))

    def _objects(self) -> dict[str, Address]:
        return {_id_of(address): address for address in self._metas.catalog.unreviewed()}

    def _unreviewed(self) -> Iterator[_Waiting]:
        return filter(None, map(self._object, self._metas.catalog.unreviewed()))

    def _object(self, address: Address) -> _Waiting | None:
        """A decision and its card are one item, which is found by the issue."""
        if (meta := self._if_unreviewed(address)) is None or "superseded_by" in meta.fields:
            return None
        if address.layer == "card" and "issue" in meta.fields:
            issue = self._if_unreviewed(Address("issue", meta.fields["issue"]))
            if issue and issue.fields["decision"].get("card") == address.path:
                return None
        stamp = stamp_of(self._metas.layers.known[address.layer], meta.files)
        decision = meta.fields.get("decision", {})
        card = self._if_unreviewed(Address("card", decision.get("card", ""))) if decision else meta
        won, rejected = outcome_of(meta.path, meta.fields, meta.positions or ())
        options = [f"Chosen: {won.claim}", *(f"Rejected: {each.claim}" for each in rejected)] if won else []
        item = ReviewItem(
            id=_id_of(address),
            kind="decision" if decision else "card",
            title=(card or meta).path,
            text="\n".join(filter(None, [card.body.strip() if card else meta.fields.get("question"), *options])),
            by=credit(stamp["by"], stamp.get("agent", "agent")),
            date=stamp.get("date", ""),
            rev=meta.rev + (card.rev if card and decision else ""),
            work=stamp.get("work"),
        )
        return _Waiting(item, partial(self._rule_on_object, address), stamp.get("worklet"), [item.title])

    def _if_unreviewed(self, address: Address) -> Meta | None:
        files = self._metas.repository.head.files(address)
        return self._metas.read(address) if stamp_of(self._metas.layers.known[address.layer], files) else None

    def _proposal(self, row: Any) -> _Waiting:
        item = ReviewItem(
            id=row.id,
            kind="proposal",
            title=row.commits[0]["summary"],
            text=self._proposals.diff(row).patch,
            by=credit(row.user, row.agent),
            date=row.created_at,
            rev=row.base,
            work=row.work,
            discarded_by=row.discarded_by,
        )
        paths = list(dict.fromkeys(each.path for each in self._proposals.addresses(row)))
        return _Waiting(item, partial(self._rule_on_proposal, row), row.worklet, paths)

    def _memory(self, memory: Memory) -> _Waiting:
        def rule(ruling: Ruling, by: Actor) -> list[str]:
            reviewed = self._reviewing.review(memory.id, "keep" if ruling == "keep" else "erase", by=by)
            return [f"It says again: {memory.earlier_content}"] if reviewed.action == "restore" else []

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
            replaces=memory.earlier_content,
        )
        return _Waiting(item, rule)

    def _rule_on_object(self, address: Address, ruling: Ruling, by: Actor) -> list[str]:
        with self._metas.change(by=by) as change:
            _stage_ruling(change, address, ruling)
        return []

    def _rule_on_proposal(self, row: Any, ruling: Ruling, by: Actor) -> list[str]:
        if ruling == "keep":
            with self._metas.change(by=by) as change:
                self._proposals.stage(row, change)
                warn_of_ended_rules(change)
            # If nothing was left to change, there is no commit whose revert could bring it back.
            self._proposals.mark(row.id, kept_in=str(self._metas.repository.head.commit) if change.commits else "")
            return change.warnings()
        self._proposals.mark(row.id, discarded_by=by.name if ruling == "discard" else None)
        about = credit(row.user, row.agent), row.commits[0]["summary"], row.id
        subject = (
            Phrase("Discarded the proposal of {}: {}. It can be restored as {}.", *about)
            if ruling == "discard"
            else Phrase("The proposal of {} waits for review again: {} ({}).", *about)
        )
        news = News(layer="message", path="", subject=subject, by=by.name, routed_by="review")
        self._inbox.deliver(row.work, news, is_own_doing=True)
        return []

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


@contextmanager
def _noting_refusal(rulings: Rulings) -> Iterator[None]:
    try:
        yield
    except _REFUSALS as error:
        rulings.refused.append(f"{error.message} {error.hint}")


def _stage_ruling(change: Change, address: Address, ruling: Ruling) -> None:
    if ruling == "keep":
        change.put(address, change.files(address), "keep")
    elif address.layer == "card":
        change.remove(address)
    else:
        _undecide(change, address)


def _id_of(address: Address) -> str:
    return f"{address.layer}_{hashlib.sha256(address.path.encode()).hexdigest()[:12]}"


def _discarded(item: ReviewItem) -> Conflict:
    return Conflict(Phrase("{} has discarded {!r}.", item.discarded_by, item.title), hint="Restore it first.")


def _not_discarded(item: ReviewItem) -> Conflict:
    return Conflict(Phrase("{!r} is not discarded.", item.title), hint="Keep it or discard it.")


def _undecide(change: Change, issue: Address) -> None:
    """The question is open again, with its positions."""
    card = Address("card", change.document(issue).fields["decision"].get("card", issue.path))
    change.revise(issue, "discard", {"decision": None})
    fields = change.document(card).fields
    if "unreviewed" in fields and fields.get("issue") == issue.path:
        change.remove(card)
