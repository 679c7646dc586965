"""These values list what needs a person's attention, such as blocked agents, unread news and items to review."""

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
    # The anchored files that have changed.
    files: list[str]


@dataclass(frozen=True, kw_only=True)
class Attention:
    blocked: list[OpenWorklet]
    # Works whose set-up, check or pull request is failing; and the others that are done, but have not landed.
    failing: list[Work]
    to_land: list[Work]
    # Each running work with news for the caller: theirs first, then by latest news. Only the first 20 list items.
    inboxes: list[UnreadInbox]
    review: MemoryPage
    # Agents' cards, decisions and proposals.
    changes_to_review: int
    # The first 50, disputed before stale, out of `cards_total`.
    cards: list[DoubtedCard]
    cards_total: int
    # The news that has no manager to receive it.
    unmanaged: Unread
