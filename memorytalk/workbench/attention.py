"""What needs a person."""

from memorytalk.actor import Actor
from memorytalk.metas.paths import Address
from memorytalk.models.attention import Attention, DoubtedCard, Unread, UnreadInbox
from memorytalk.models.memories import MemoryPage
from memorytalk.workbench import operations, reviewing
from memorytalk.workbench.wiring import Workbench

_ITEMS, _INBOXES_WITH_ITEMS, _CARDS = 5, 20, 50


def needed_from(bench: Workbench, by: Actor) -> Attention:
    # First, since this brings every inbox up to date.
    unmanaged = operations.read_inbox(bench, None, unread=True, limit=_ITEMS)
    cards = _doubted_cards(bench)
    return Attention(
        blocked=[worklet for worklet in bench.worklets.everywhere() if worklet.state == "blocked"],
        inboxes=_inboxes(bench, by),
        review=MemoryPage(memories=[], total=0) if by.is_agent else reviewing.queue(bench, limit=_ITEMS, by=by),
        cards=cards[:_CARDS],
        cards_total=len(cards),
        unmanaged=Unread(count=bench.inbox.count_unread(None), items=unmanaged),
    )


def _inboxes(bench: Workbench, by: Actor) -> list[UnreadInbox]:
    return [
        UnreadInbox(
            work=row.id,
            goal=row.goal,
            mine=row.mine,
            count=row.unread,
            items=bench.inbox.items(row.id, unread=True, limit=_ITEMS) if place < _INBOXES_WITH_ITEMS else [],
        )
        for place, row in enumerate(bench.inbox.works_with_unread(by.name))
    ]


def _doubted_cards(bench: Workbench) -> list[DoubtedCard]:
    trust, head = bench.standings.now(), bench.metas.repository.head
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
