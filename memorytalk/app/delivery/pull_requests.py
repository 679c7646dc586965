"""Pushes a work's change, and opens a pull request that describes it."""

from collections.abc import Iterator
from dataclasses import dataclass

from memorytalk.app.delivery.merges import Delivering
from memorytalk.base.actor import Actor
from memorytalk.base.quoting import inline, quoted
from memorytalk.base.text import shorten
from memorytalk.base.values.delivery import Published
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.kinds.metas import gist_of
from memorytalk.worklets.worktrees.checking import Checking
from memorytalk.worklets.worktrees.publishing import Publishing
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.tree import Works

_CARDS_LISTED = 15
_CARDS_MADE = "SELECT path FROM changes JOIN commits USING (seq) WHERE layer = 'card' AND body LIKE ?"


@dataclass(frozen=True)
class PullRequests:
    _works: Works
    _worktrees: Worktrees
    _delivering: Delivering
    _checking: Checking
    _publishing: Publishing
    _metas: Metas
    _receipts: Receipts

    def push(self, work: str, *, insist: bool = False, by: Actor) -> Published:
        return self._publishing.push(work, self._delivering.terms(self._worktrees.get_own(work), insist, by))

    def open(self, work: str, *, insist: bool = False, by: Actor) -> Published:
        terms = self._delivering.terms(self._worktrees.get_own(work), insist, by)
        return self._publishing.open(work, "\n".join(self._description(work)), terms)

    def _description(self, ref: str) -> Iterator[str]:
        """Quoted, since GitLab runs a line that starts with a slash."""
        work, check = self._works.get(ref), self._checking.current(ref)
        yield f"## Goal\n\n{quoted(shorten(work.goal, 4000))}"
        if work.answer:
            yield f"\n## Result\n\n{quoted(work.answer)}"
        if place := self._checking.place_of(ref):
            yield f"\n## Check\n\n`{inline(place[0])}` {check.status if check else 'has not been run'} on these files."
        made = {row["path"] for row in self._metas.catalog.rows(_CARDS_MADE, f"%Work: {work.id}%")}
        for title, cards in (("Decisions made", made), ("Decisions given", self._receipts.cards_given(ref) - made)):
            if alive := [card for card in sorted(cards) if self._metas.repository.head.has(Address("card", card))]:
                yield f"\n## {title}\n"
                yield from (f"- {inline(f'{card}: {gist_of(self._metas, card)}')}" for card in alive[:_CARDS_LISTED])
