"""These values describe memories, including instructions and notes.

A memory is something that was noticed but that the team has not agreed on, unlike a card, which is an agreed statement.
An instruction is a memory of what a person told an agent to do from now on. An agent is "given" a memory when the text
is put into its context. A person "keeps" a memory by approving it in review.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from memorytalk.base.values.standing import Standing

Review = Literal["pending", "kept"]
MemoryType = Literal["episodic", "semantic", "procedural"]
# What review can offer to do with an instruction: share it with the team, or make it a card.
Offer = Literal["share", "card"]


@dataclass(frozen=True, kw_only=True)
class Memory:
    """A memory is an Open Memory Protocol object. The fields from `owner` onwards are memory.talk's additions."""

    id: str
    content: str
    type: MemoryType
    # `tool` and `timestamp`; perhaps `session_id` and `user_id`.
    source: dict[str, str]
    tags: list[str]
    namespace: str | None
    expires_at: str | None
    metadata: dict[str, Any]
    created_at: str
    updated_at: str
    owner: str
    edited_by: str | None
    # The revision, which changes with each edit. Send it back as `base_rev`, so as not to overwrite a newer edit.
    rev: str
    shared: bool
    project: str | None
    work: str | None
    # Whether the memory only records the progress of a work, which is one task.
    is_note: bool
    recalled_at: str | None
    # The card that it was promoted to.
    card: str | None
    # The id of the round, which is one message of a conversation, that the memory was taken from.
    round: str | None
    # The words in that round which support the memory.
    quote: str | None
    # `pending` until a person has approved it, and then `kept`. None if the memory needs no review.
    review: Review | None
    # The id of the newer memory that replaced this memory.
    replaced_by: str | None
    # The card that it disagrees with. Reviewing it can raise a dispute.
    contradicts: str | None
    # What a person had typed or kept, before a tool replaced it. Discarding the tool's edit brings it back.
    earlier_content: str | None = None
    # How far to trust the memory. It is `superseded` if `replaced_by` or `overtaken_by` is set, or if an instruction
    # has been promoted to a card.
    standing: Standing = "unreviewed"
    # For an instruction: when its owner last said it. `quote` has their words, and `content` an agent's sentence.
    said_at: str | None = None
    # Patterns as in `.gitignore`. An instruction with patterns is given when an agent works on a matching file, instead
    # of at the start of the session.
    paths: list[str] = field(default_factory=list)
    # In how many sessions it was said.
    times_said: int = 0
    # How often agents were given it. This is set only in listings.
    times_given: int | None = None
    # The teammate's memory, or the card, that this memory was meant to replace.
    challenges: str | None = None
    # The issue that was opened to settle that challenge, once this memory was shared.
    issue: str | None = None
    # The path of a newer card on the same matter, which agents are given instead of this instruction.
    overtaken_by: str | None = None
    offers: list[Offer] = field(default_factory=list)
    answered_offers: list[Offer] = field(default_factory=list)

    @property
    def is_instruction(self) -> bool:
        return self.said_at is not None and self.review != "pending"

    @property
    def is_in_force(self) -> bool:
        """Tell whether it is an instruction that agents are still given."""
        return self.is_instruction and self.standing != "superseded"


@dataclass(frozen=True, kw_only=True)
class Similar:
    """An instruction or a card resembles a new memory. `id` is the instruction's id or the card's path."""

    kind: Literal["instruction", "card"]
    id: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Remembered(Memory):
    """A memory that was just stored is returned with remarks for its writer."""

    # Sentences that say why the writer's quote was not accepted, and what happened to the memory or card that the
    # writer asked to replace.
    remarks: list[str] = field(default_factory=list)
    # The instructions and cards that the new memory may repeat or contradict.
    similar: list[Similar] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class MemoryPage:
    memories: list[Memory]
    total: int


@dataclass(frozen=True, kw_only=True)
class Erased:
    id: str
    # The card that the erased memory had been promoted to. The card is not erased.
    card: str | None
