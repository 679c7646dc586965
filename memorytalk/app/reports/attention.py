"""List what needs a person's attention, such as blocked agents, failing checks, unread news and items to review."""

from dataclasses import dataclass

from memorytalk.app.review.queue import Queue
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.values.attention import Attention, DoubtedCard, UnreadInbox
from memorytalk.base.values.memories import MemoryPage
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.works.inbox import Inbox
from memorytalk.works.tree import Works

_MOST_ITEMS = 5
# Only this many inboxes are listed with their items. The others have only a count.
_INBOXES_WITH_ITEMS = 20
_MOST_CARDS = 50


@dataclass(frozen=True)
class AttentionList:
    _news: Inboxes
    _worklets: Worklets
    _queue: Queue
    _inbox: Inbox
    _metas: Metas
    _works: Works

    def needed_from(self, by: Actor) -> Attention:
        self._news.deliver()
        cards = self._doubted_cards()
        works = self._works.unfinished()
        return Attention(
            blocked=[worklet for worklet in self._worklets.everywhere() if worklet.state == "blocked"],
            failing=[work for work in works if work.is_failing],
            to_land=[work for work in works if work.status == "archived" and work.stage == "unlanded"],
            inboxes=self._inboxes(by),
            review=self._queue.pending_memories(limit=_MOST_ITEMS, by=by)
            if may(by, Permission.REVIEW)
            else MemoryPage(memories=[], total=0),
            changes_to_review=self._queue.count_changes(),
            cards=cards[:_MOST_CARDS],
            cards_total=len(cards),
            unmanaged=self._inbox.unseen(None, by.name, limit=_MOST_ITEMS),
        )

    def _inboxes(self, by: Actor) -> list[UnreadInbox]:
        return [
            UnreadInbox(
                work=row.id,
                goal=row.goal,
                mine=row.mine,
                **vars(self._inbox.unseen(row.id, by.name, limit=_MOST_ITEMS if position < _INBOXES_WITH_ITEMS else 0)),
            )
            for position, row in enumerate(self._inbox.works_with_unseen(by.name))
        ]

    def _doubted_cards(self) -> list[DoubtedCard]:
        trust, head = self._metas.trust(), self._metas.repository.head
        paths = dict.fromkeys([*sorted(trust.disputed), *sorted(trust.stale)])
        return [
            DoubtedCard(
                path=card.path,
                title=card.title,
                standing="disputed" if card.path in trust.disputed else "stale",
                files=list(trust.stale.get(card.path, [])),
            )
            for path in paths
            if head.has(card := Address("card", path))  # An issue may dispute a card that has since been removed.
        ]
