"""These values list what needs a person's attention, such as blocked agents, unread news and items to review.

A work is one task, and its inbox is its queue of incoming news. A card is a statement that the team has agreed on.
"""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.memories import MemoryPage
from memorytalk.base.values.works import InboxItem, OpenWorklet, Work


@dataclass(frozen=True, kw_only=True)
class Unread:
    count: int
    # The most urgent few.
    items: list[InboxItem]


@dataclass(frozen=True, kw_only=True)
class UnreadInbox(Unread):
    work: str
    goal: str
    # Whether the caller made or claimed the work.
    mine: bool


@dataclass(frozen=True, kw_only=True)
class DoubtedCard:
    path: str
    title: str
    standing: Literal["disputed", "stale"]
    # The files that the card depends on and that have changed.
    files: list[str]


@dataclass(frozen=True, kw_only=True)
class Attention:
    blocked: list[OpenWorklet]
    # The works whose set-up, check or pull request is failing.
    failing: list[Work]
    # The other works that are done, but whose change has not been merged.
    to_land: list[Work]
    # Each running work with news for the caller: the caller's own works first, then by latest news. Only the first 20
    # inboxes have their `items` filled in.
    inboxes: list[UnreadInbox]
    review: MemoryPage
    # How many of agents' cards, decisions and proposals await review.
    changes_to_review: int
    # The first 50, disputed before stale, out of `cards_total`.
    cards: list[DoubtedCard]
    cards_total: int
    # The news that went to no inbox, because no work is set to receive it.
    unmanaged: Unread
