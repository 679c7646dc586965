"""List the items that wait for review, and carry out the action that a person chooses for one.

The items are what agents wrote: cards (statements in the team's knowledge), decisions, proposed changes and memories.
To keep an item is to approve it, and a ruling is either to keep or to discard. A work is one task.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

from memorytalk.app.review.cards import CardEntries
from memorytalk.app.review.entries import Entry, Request, reviewed
from memorytalk.app.review.instructions import InstructionEntries
from memorytalk.app.review.memories import MemoryEntries
from memorytalk.app.review.proposals import ProposalEntries
from memorytalk.base.actor import Actor
from memorytalk.base.ids import resolve_id
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable, shorten
from memorytalk.base.values.memories import MemoryPage
from memorytalk.base.values.review import (
    ActionName,
    ItemKind,
    NearCard,
    Reviewed,
    ReviewItem,
    ReviewQueue,
    Ruling,
    Rulings,
)
from memorytalk.errors import Conflict, Invalid, NotFound
from memorytalk.knowledge.briefing.similar_cards import SimilarCards
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.kinds.metas import gist_of
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations

CHANGES: tuple[ItemKind, ...] = ("card", "decision", "proposal")
_MOST_MEMORIES = 10_000
_REFUSALS = (Conflict, Invalid, NotFound)
_MISSING_HINT = "Someone may have reviewed it just now."


@dataclass(frozen=True)
class Queue:
    _cards: CardEntries
    _proposals: ProposalEntries
    _memory_entries: MemoryEntries
    _instructions: InstructionEntries
    _memories: Memories
    _metas: Metas
    _similar_cards: SimilarCards
    _projects: Projects
    _conversations: Conversations

    def page(
        self,
        *,
        work: str | None = None,
        kinds: Collection[ItemKind] = get_args(ItemKind),
        discarded: bool = False,
        context: bool = True,
        limit: int,
        offset: int = 0,
        by: Actor,
    ) -> ReviewQueue:
        """List the waiting items oldest first, or with `discarded` the discarded proposals newest first.

        With `context`, each item also has its prompt and the most similar cards, which costs one search per item.
        """
        require(by, Permission.REVIEW)
        if discarded:
            entries = sorted(self._proposals.all(work, discarded=True), key=_date, reverse=True)
            total = len(entries)
        else:
            entries, total = self._waiting(work, kinds, most=offset + limit, by=by)
        items = [self._in_context(each) if context else each.item for each in entries[offset : offset + limit]]
        return ReviewQueue(items=items, total=total)

    def item(self, ref: str, *, by: Actor) -> ReviewItem:
        require(by, Permission.REVIEW)
        return self._in_context(self._entry(ref, by))

    def pending_memories(self, *, work: str | None = None, limit: int, by: Actor) -> MemoryPage:
        wanted = Filter(review="pending", retired=False, work=work)
        return self._memories.page(wanted, order="created_at_asc", limit=limit, by=by)

    def count_changes(self) -> int:
        """Count the cards, decisions and proposals that wait."""
        return len(self._cards.waiting()) + len(self._proposals.ids())

    def act(
        self,
        ref: str,
        action: ActionName,
        *,
        path: str | None = None,
        text: str | None = None,
        base_rev: str | None = None,
        insist: bool = False,
        by: Actor,
    ) -> Reviewed:
        require(by, Permission.REVIEW)
        with self._metas.repository.writer:
            entry = self._entry(ref, by)
            if base_rev not in (None, entry.item.rev):
                raise Conflict(
                    Phrase("review.item_changed", "{!r} has changed since you read it.", entry.item.title),
                    hint="Read it again.",
                )
            return entry.act(action, Request(by=by, path=path or "", text=text or "", insist=insist))

    def rule_on_all(self, work: str, ruling: Ruling, *, by: Actor) -> Rulings:
        """Keep or discard every item from a work's agents. If one is refused, the others still go ahead."""
        require(by, Permission.REVIEW)
        rulings = Rulings(done=[], refused=[])
        with self._metas.repository.writer:
            # `most` limits only memories and instructions, so this returns every card and decision.
            entries, _ = self._waiting(work, ("card", "decision"), most=0, by=by)
            self._rule_together([each.item for each in entries], ruling, rulings, by)
        entries, _ = self._waiting(work, ("proposal", "memory"), most=_MOST_MEMORIES, by=by)
        for entry in entries:
            with _noting_refusal(rulings):
                rulings.done.append(self.act(entry.item.id, ruling, base_rev=entry.item.rev, by=by))
        return rulings

    def _rule_together(self, items: Sequence[ReviewItem], ruling: Ruling, rulings: Rulings, by: Actor) -> None:
        """Rule on the items in one transaction. If that is refused, retry each half until the bad ones are isolated."""
        if len(items) == 1:
            with _noting_refusal(rulings):
                rulings.done.append(self.act(items[0].id, ruling, by=by))
        elif items:
            try:
                outcome = self._cards.rule_together(items, ruling, by=by)
            except _REFUSALS:
                for half in (items[: len(items) // 2], items[len(items) // 2 :]):
                    self._rule_together(half, ruling, rulings, by)
            else:
                rulings.done.extend(reviewed(item, ruling, outcome) for item in items)

    def _waiting(self, work: str | None, kinds: Collection[ItemKind], most: int, by: Actor) -> tuple[list[Entry], int]:
        """Return at least the first `most` entries, and how many there are in all."""
        entries = self._proposals.all(work) if "proposal" in kinds else []
        if "card" in kinds or "decision" in kinds:
            entries += [
                each for each in self._cards.waiting() if each.item.kind in kinds and work in (None, each.item.work)
            ]
        total = len(entries)
        if "memory" in kinds:
            pending = self.pending_memories(work=work, limit=most, by=by)
            entries += map(self._memory_entries.entry, pending.memories)
            total += pending.total
        entries.sort(key=_date)
        if "instruction" in kinds:  # Instructions apply without review, so they come last.
            offered = [each for each in self._memories.with_offers(by=by) if work in (None, each.work)]
            entries += map(self._instructions.entry, offered[:most])
            total += len(offered)
        return entries, total

    def _entry(self, ref: str, by: Actor) -> Entry:
        """Find an item by its id, or by a unique prefix or suffix of it."""
        if entry := self._find(ref := printable(ref), by):
            return entry
        proposals = [*self._proposals.ids(), *self._proposals.ids(discarded=True)]
        ids = [*self._cards.addresses(), *proposals, *self._memories.visible_ids(by)]
        # The web page sends an item's whole id. Its user would not recognise that id, so this error does not quote it.
        if ref.startswith(("prop_", "mem_")) and not any(each.startswith(ref) for each in ids):
            raise NotFound(Phrase("review.item_gone", "That item is not waiting for review."), hint=_MISSING_HINT)
        if entry := self._find(
            resolve_id(ref, ids, Phrase("noun.review_item", "item to review"), hint=_MISSING_HINT), by
        ):
            return entry
        raise NotFound(
            Phrase("id.not_found", "There is no {} {!r}.", Phrase("noun.review_item", "item to review"), ref),
            hint=_MISSING_HINT,
        )

    def _find(self, item: str, by: Actor) -> Entry | None:
        if memory := self._memories.by_ids([item], by=by).get(item):
            return (self._instructions if memory.is_instruction else self._memory_entries).entry(memory)
        if proposal := self._proposals.find(item):
            return proposal
        return self._cards.entry(address) if (address := self._cards.addresses().get(item)) else None

    def _in_context(self, entry: Entry) -> ReviewItem:
        """Return the item with the prompt that led to it, and the cards that it changes or resembles."""
        item = entry.item
        if entry.worklet and item.date:
            before_ns = int(datetime.fromisoformat(item.date).timestamp() * 1e9)
            prompt = self._conversations.stored.last_prompt(entry.worklet, before_ns=before_ns)
            item = replace(item, round=prompt and shorten(prompt.text, 600))
        if item.kind == "proposal":
            nearest_paths = [path for path in entry.own_cards if self._metas.repository.head.has(Address("card", path))]
        else:
            nearest_paths = self._similar_cards.cards_like(item.text, self._projects_of(item), but=entry.own_cards)
        return replace(item, nearest=[NearCard(path=path, text=gist_of(self._metas, path)) for path in nearest_paths])

    def _projects_of(self, item: ReviewItem) -> list[str]:
        if item.memory:
            return [item.memory.project] if item.memory.project else []
        return self._projects.owners_of(item.title)


def _date(entry: Entry) -> str:
    return entry.item.date


@contextmanager
def _noting_refusal(rulings: Rulings) -> Iterator[None]:
    try:
        yield
    except _REFUSALS as error:
        rulings.refused.append(f"{error.message} {error.hint}")
