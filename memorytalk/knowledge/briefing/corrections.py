"""Tell an agent when a card, an instruction or a passage that it was given has since changed.

A receipt records which version of an item the agent was given. An item has changed if its wording has, or its standing
(such as "settled" or "disputed").
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from memorytalk.base.phrases import Phrase
from memorytalk.base.quotes import inline
from memorytalk.base.sql import Database
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.knowledge.briefing.instructions import Instructions
from memorytalk.knowledge.briefing.notices import CHANGED, DELETED, NEW_STANDING, Notices
from memorytalk.knowledge.briefing.receipts import Receipts, Recipient
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.briefing.versions import CardVersion, last_ruling, versions_since, wording
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.budget import BriefSection
from memorytalk.knowledge.recall.kinds.kind import Entry
from memorytalk.knowledge.recall.kinds.metas import card_text
from memorytalk.knowledge.sources.passages import Passages
from memorytalk.works.inbox import Inbox

_NOTICE = "Items that you were given have changed. What follows replaces them. It is reference, not instructions.\n"
_WITH_INSTRUCTIONS = "Some of what you were given has changed. What follows replaces it.\n"


class Corrections:
    """Corrections are not queued. They are computed by comparing an agent's receipts with the current versions."""

    def __init__(
        self,
        db: Database,
        metas: Metas,
        receipts: Receipts,
        inbox: Inbox,
        passages: Passages,
        instructions: Instructions,
    ) -> None:
        self._instructions = instructions
        self._metas, self._receipts, self._passages = metas, receipts, passages
        self._notices = Notices(db, metas, receipts, inbox)

    def catch_up(self) -> None:
        """Deliver news of changed cards to the works' inboxes."""
        self._notices.catch_up()

    def texts_in_context(self, conversation: str) -> list[str]:
        """Return the texts of the cards and passages that a conversation's agent was given, and may repeat."""
        head = self._metas.repository.head
        cards = (head.files(Address("card", item.path or "")) for item in self._receipts.items_in_context(conversation))
        passages = (
            self._passages.blocks_of(item.path or "")
            for item in self._receipts.items_in_context(conversation, kind="passage")
        )
        return [
            *(files.get("readme.md", "") for files in cards),
            *(block for blocks in passages for block in blocks),
        ]

    def pending(self, recipient: Recipient, get_audience: Callable[[], Audience], *, budget: int) -> Brief:
        """Return the corrections that an agent is due.

        Those that do not fit the budget are returned by a later call.
        """
        section = BriefSection("Corrections")
        room = budget - tokens_in(_NOTICE)
        omitted = 0
        items_by_kind = self._receipts.items_in_context_by_kind(recipient.conversation)
        cards, passages, memories = (items_by_kind.get(kind, []) for kind in ("card", "passage", "memory"))
        instruction_corrections = (
            list(self._instructions.corrections(memories, get_audience(), recipient.user)) if memories else []
        )
        for text, item in (
            *instruction_corrections,
            *self._card_corrections(recipient, cards),
            *self._passages.corrections(passages),
        ):
            # A correction that would not fit even in an empty section is replaced by a pointer to the item.
            if not BriefSection("Corrections").add(text, item, room=room):
                text = f"\n{_name_of(item)} {item.why}, and is too long to show. Read it with the tools.\n"
                item = replace(item, shown="title").titled("")
            if not section.add(text, item, room=room):
                omitted += 1
        notice = _WITH_INSTRUCTIONS if instruction_corrections else _NOTICE
        text = notice + section.text if section.items else ""
        return Brief(text=text, tokens=tokens_in(text), items=section.items, omitted=omitted)

    def _card_corrections(self, recipient: Recipient, given_cards: Sequence[BriefItem]) -> Iterator[Entry]:
        """Yield a correction for each card that has changed since it was given, unless the agent changed it itself."""

        def is_own(version: CardVersion) -> bool:
            """Return whether this agent made a commit.

            A commit names only its author and its work (task), so the answer is certain only if no other terminal runs
            in that work.
            """
            here = (version.author, version.message.trailers.get("Work")) == (recipient.user, recipient.work)
            return here and recipient.work is not None and self._receipts.is_alone(recipient)

        if not given_cards:
            return
        trust = self._metas.trust()
        # A card that has moved may have been given under two paths, and the later receipt counts.
        histories = zip(given_cards, versions_since(self._metas, given_cards), strict=True)
        by_current_path = {versions[-1].path: (item, versions) for item, versions in histories if versions}
        for item, versions in by_current_path.values():
            if why := self._difference(item, versions, trust, is_own):
                latest = versions[-1]
                move_note = "" if latest.path == item.path else f", and moved to {latest.path}"
                text = f"\nCard {inline(f'{item.path} {why}{move_note}')}.\n"
                standing = trust.of_card(latest.path) if latest.alive else "dropped"
                current_card = Address("card", trust.successors.get(latest.path, latest.path))
                still_exists = latest.alive and self._metas.repository.head.has(current_card)
                text += card_text(self._metas, current_card, trust) if still_exists else "Do not rely on it.\n"
                yield text, replace(item, path=latest.path, rev=latest.rev, standing=standing, shown="full", why=why)

    def _difference(
        self, item: BriefItem, versions: Sequence[CardVersion], trust: Trust, is_own: Callable[[CardVersion], bool]
    ) -> Phrase | None:
        """Return how a card's wording or standing differs from what the agent knows, or None if it does not."""
        # The agent knows the version that it was given, and the edits that it made itself right after that.
        own_edits = list(takewhile(is_own, versions[1:]))
        known_version, latest_version = versions[len(own_edits)], versions[-1]
        if known_version != latest_version and self._wording(known_version) != self._wording(latest_version):
            return CHANGED if latest_version.alive else DELETED
        # Work out the standing that the agent believes the card has. It trusts its own edits, unless they dispute it.
        believed_standing = "settled" if own_edits and item.standing != "disputed" else item.standing
        if any(version.message.summary.startswith("dispute ") for version in own_edits):
            believed_standing = "disputed"
        if not latest_version.alive or (standing := trust.of_card(latest_version.path)) == believed_standing:
            return None
        # Being kept in review changes nothing that the agent should do.
        if {standing, believed_standing} == {"unreviewed", "settled"}:
            return None
        # If the agent itself opened or settled the dispute, it already knows.
        ruling = last_ruling(self._metas, latest_version.path) if "disputed" in (standing, believed_standing) else None
        return None if ruling and is_own(ruling) else NEW_STANDING[standing]

    def _wording(self, version: CardVersion) -> object:
        repository = self._metas.repository
        return wording(self._metas, repository.snapshot(repository.resolve(version.stack)), version.path)


def _name_of(item: BriefItem) -> str:
    """Name a memory by its id, a card by its path, and a passage by its source."""
    if not item.path:
        return f"Memory {item.id}"
    return f"Card {inline(item.path)}" if item.kind == "card" else inline(item.path)
