"""These values describe memories, including instructions and notes."""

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
    # This changes with each edit. Send it back as `base_rev`, so that an edit cannot overwrite an unseen one.
    rev: str
    shared: bool
    project: str | None
    work: str | None
    # A work's progress note, rather than something to know.
    is_note: bool
    recalled_at: str | None
    # The card that it was promoted to.
    card: str | None
    # The round that it was found in, and the words there that show it.
    round: str | None
    quote: str | None
    # `pending` until a person has looked at it. None for what nobody needs to review.
    review: Review | None
    # The newer memory that retired it.
    replaced_by: str | None
    # The card that it disagrees with. Reviewing it can raise a dispute.
    contradicts: str | None
    # What a person had typed or kept, before a tool replaced it. Discarding the tool's edit brings it back.
    earlier_content: str | None = None
    standing: Standing = "unreviewed"
    # For an instruction: when its owner last said it. `quote` has their words, and `content` an agent's sentence.
    said_at: str | None = None
    # Patterns as in `.gitignore`. An instruction that has any is given at those files, and not at the start.
    paths: list[str] = field(default_factory=list)
    # In how many sessions it was said.
    times_said: int = 0
    # How often agents were given it. This is set only in listings.
    times_given: int | None = None
    # The teammate's memory or the card that it was meant to replace, and the issue that this became once shared.
    challenges: str | None = None
    issue: str | None = None
    # The newer card on the same matter, which is given instead.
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
    """This is a similar instruction, named by its id, or a similar card, named by its path."""

    kind: Literal["instruction", "card"]
    id: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Remembered(Memory):
    """This is a memory that was just stored, with remarks for its writer."""

    # What became of the quote and of the memory to replace.
    remarks: list[str] = field(default_factory=list)
    # What it may repeat or contradict.
    similar: list[Similar] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class MemoryPage:
    memories: list[Memory]
    total: int


@dataclass(frozen=True, kw_only=True)
class Erased:
    id: str
    # The card that it was promoted to, which stays.
    card: str | None
