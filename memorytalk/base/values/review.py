"""These values describe the review queue, and the actions that a person can take on its items.

In review, people judge what agents wrote. To "keep" an item is to approve it, which makes it settled. A card is a
statement that the team has agreed on, a work is one task, and a round is one message of a conversation.
"""

from dataclasses import dataclass, field
from typing import Literal

from memorytalk.base.values.memories import Memory

ItemKind = Literal["card", "decision", "proposal", "memory", "instruction"]
ActionName = Literal[
    "keep",
    "discard",
    "restore",
    "unkeep",
    "edit",
    "promote",
    "issue",
    "dispute",
    "erase",
    "share",
    "private",
    "leave",
    "drop",
]
ActionInput = Literal["path", "text"]
# What can be done to all of a work's items at once.
Ruling = Literal["keep", "discard"]


@dataclass(frozen=True, kw_only=True)
class ReviewAction:
    """A reviewer can take this action on the item."""

    name: ActionName
    # The key that chooses it, in the terminal and in the page.
    key: str
    # The inputs that the action accepts.
    takes: list[ActionInput] = field(default_factory=list)
    # The inputs that the action requires.
    needs: list[ActionInput] = field(default_factory=list)
    # The path that is used if none is given.
    suggested_path: str | None = None


@dataclass(frozen=True, kw_only=True)
class NearCard:
    path: str
    text: str


@dataclass(frozen=True, kw_only=True)
class ReviewItem:
    id: str
    kind: ItemKind
    title: str
    # The text to approve. For a proposal it is a patch, and for an instruction it is the agent's sentence.
    text: str
    by: str
    date: str
    # The item's revision. Send it back with the action, which is refused if the item has changed.
    rev: str
    actions: list[ReviewAction]
    work: str | None = None
    # The prompt that the agent was answering, or the person's words that a memory or an instruction quotes.
    round: str | None = None
    nearest: list[NearCard] = field(default_factory=list)
    memory: Memory | None = None
    # For a memory that a tool has changed: the person's text, which discarding the edit brings back.
    replaces: str | None = None
    discarded_by: str | None = None
    # Set by an action on a card, a decision or a proposal: the commit to revert to undo it.
    commit: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Reviewed(ReviewItem):
    """An action returns the item as it was before, with the card or the issue that the action wrote or disputed."""

    action: ActionName
    card: str | None = None
    issue: str | None = None
    position: str | None = None


@dataclass(frozen=True, kw_only=True)
class Rulings:
    """List the items that were kept or discarded, and why each of the others was not."""

    done: list[Reviewed]
    refused: list[str]


@dataclass(frozen=True, kw_only=True)
class ReviewQueue:
    items: list[ReviewItem]
    total: int


def doubts_about(memory: Memory) -> list[str]:
    """Return the labels that warn of a memory which is retired, pending review, or in conflict with a card."""
    if memory.replaced_by:
        return [f"retired by {memory.replaced_by}"]
    pending = ["pending"] if memory.review == "pending" else []
    return [*pending, f"contradicts {memory.contradicts}"] if memory.contradicts else pending
