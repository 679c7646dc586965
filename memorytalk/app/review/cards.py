"""Supply the review queue with the cards and decisions that agents wrote, and that no person has kept yet.

To keep an item is to approve it, and a ruling is either to keep or to discard. A card is a statement in the team's
knowledge. An issue is a question, and its decision writes a card.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from memorytalk.app.review.entries import ActionResult, Entry, Request, listed
from memorytalk.base.actor import Actor, credit
from memorytalk.base.phrases import Phrase, joined
from memorytalk.base.values.metas import Meta
from memorytalk.base.values.review import ReviewItem, Ruling
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.rejections import outcome_of
from memorytalk.knowledge.metas.standing import unreviewed_mark
from memorytalk.knowledge.metas.store import Metas


@dataclass(frozen=True)
class CardEntries:
    _metas: Metas

    def addresses(self) -> dict[str, Address]:
        """Return the address of each unreviewed card and issue, by its id in the queue."""
        return {_id_of(address): address for address in self._metas.catalog.unreviewed()}

    def waiting(self) -> list[Entry]:
        return list(filter(None, map(self.entry, sorted(self._metas.catalog.unreviewed()))))

    def entry(self, address: Address) -> Entry | None:
        """Return the entry for an unreviewed card or issue. A decision and its card are one entry, under the issue."""
        if (meta := self._if_unreviewed(address)) is None or "superseded_by" in meta.fields:
            return None
        if address.layer == "card" and "issue" in meta.fields:
            issue = self._if_unreviewed(Address("issue", meta.fields["issue"]))
            if issue and issue.fields["decision"].get("card") == address.path:
                return None
        mark = unreviewed_mark(self._metas.layers.known[address.layer], meta.files)
        decision = meta.fields.get("decision", {})
        card = self._if_unreviewed(Address("card", decision.get("card", ""))) if decision else meta
        chosen, rejected = outcome_of(meta.path, meta.fields, meta.positions or ())
        option_lines = [Phrase("review.chosen", "Chosen: {}", chosen.claim)] if chosen else []
        option_lines += [Phrase("review.rejected", "Rejected: {}", each.claim) for each in rejected]
        statement = card.body.strip() if card else meta.fields.get("question")
        item = ReviewItem(
            id=_id_of(address),
            kind="decision" if decision else "card",
            title=(card or meta).path,
            text=joined("\n", [statement, *option_lines] if statement else option_lines),
            by=credit(mark["by"], mark.get("agent", "agent")),
            date=mark.get("date", ""),
            rev=meta.rev + (card.rev if card and decision else ""),
            actions=listed("keep", "discard"),
            work=mark.get("work"),
        )
        keep, discard = partial(self._rule, address, "keep"), partial(self._rule, address, "discard")
        return Entry(item, {"keep": keep, "discard": discard}, mark.get("worklet"), [item.title])

    def rule_together(self, items: Sequence[ReviewItem], ruling: Ruling, *, by: Actor) -> ActionResult:
        """Keep or discard several items in one transaction.

        One commit for each item would be slow, because a commit takes longer the more cards its folder has.
        """
        addresses = self.addresses()
        with self._metas.change(by=by) as change:
            for item in items:
                _stage(change, addresses[item.id], ruling)
            for layer in ("issue", "card"):
                change.summarize(layer, f"{ruling} {len(items)} items of {items[0].work}")
        return {"commit": str(self._metas.repository.head.commit), "warnings": change.warnings()}

    def _rule(self, address: Address, ruling: Ruling, request: Request) -> ActionResult:
        with self._metas.change(by=request.by) as change:
            _stage(change, address, ruling)
        commit = str(self._metas.repository.head.commit) if change.commits else None
        return {"commit": commit, "warnings": change.warnings()}

    def _if_unreviewed(self, address: Address) -> Meta | None:
        files = self._metas.repository.head.files(address)
        return self._metas.read(address) if unreviewed_mark(self._metas.layers.known[address.layer], files) else None


def _id_of(address: Address) -> str:
    return f"{address.layer}_{hashlib.sha256(address.path.encode()).hexdigest()[:12]}"


def _stage(change: Transaction, address: Address, ruling: Ruling) -> None:
    """Add a ruling to a transaction. Keeping writes the object again as the reviewer, which marks it as reviewed."""
    if ruling == "keep":
        change.put(address, change.files(address), "keep")
    elif address.layer == "card":
        change.remove(address)
    else:
        _reopen(change, address)


def _reopen(change: Transaction, issue: Address) -> None:
    """Remove an issue's decision and the unreviewed card that it wrote. The issue's positions remain."""
    card = Address("card", change.document(issue).fields["decision"].get("card", issue.path))
    change.revise(issue, "discard", {"decision": None})
    fields = change.document(card).fields
    if "unreviewed" in fields and fields.get("issue") == issue.path:
        change.remove(card)
