from dataclasses import dataclass, field
from typing import Literal

from memorytalk.base.values.memories import Memory

ReviewAction = Literal["keep", "unkeep", "edit", "promote", "issue", "dispute", "erase", "restore"]


@dataclass(frozen=True, kw_only=True)
class Reviewed:
    """What became of a memory: the card that was written or disputed, and the issue that was raised."""

    id: str
    action: ReviewAction
    card: str | None = None
    issue: str | None = None
    position: str | None = None
    warnings: list[str] = field(default_factory=list)


def doubts_about(memory: Memory) -> list[str]:
    if memory.replaced_by:
        return [f"retired by {memory.replaced_by}"]
    pending = ["pending"] if memory.review == "pending" else []
    return [*pending, f"contradicts {memory.contradicts}"] if memory.contradicts else pending


# `restore` puts a discarded proposal back in the queue.
Ruling = Literal["keep", "discard", "restore"]


@dataclass(frozen=True, kw_only=True)
class NearCard:
    path: str
    text: str


@dataclass(frozen=True, kw_only=True)
class ReviewItem:
    id: str
    kind: Literal["card", "decision", "proposal", "memory"]
    title: str
    # What would be settled. For a proposal it is a patch.
    text: str
    by: str
    date: str
    # Give it back with the ruling, which is refused if the item has changed.
    rev: str
    work: str | None = None
    # The prompt that the agent was answering, or the words that a memory quotes.
    round: str | None = None
    nearest: list[NearCard] = field(default_factory=list)
    # Once it is ruled on: what to revert to undo that.
    commit: str | None = None
    # For a memory that a tool has changed: the person's text, which discarding the edit brings back.
    replaces: str | None = None
    discarded_by: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Rulings:
    """The items that were ruled on, and why each of the others was not."""

    done: list[ReviewItem]
    refused: list[str]


@dataclass(frozen=True, kw_only=True)
class ReviewQueue:
    items: list[ReviewItem]
    total: int
