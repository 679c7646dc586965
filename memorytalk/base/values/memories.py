from dataclasses import dataclass
from typing import Any, Literal

Review = Literal["pending", "kept"]
MemoryType = Literal["episodic", "semantic", "procedural"]


@dataclass(frozen=True, kw_only=True)
class Memory:
    """An Open Memory Protocol object, and from `owner` on, what the workbench adds to one."""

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
    # Differs after each edit. Give it back as `base_rev`, so that an edit cannot undo one that it has not seen.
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


@dataclass(frozen=True, kw_only=True)
class MemoryPage:
    memories: list[Memory]
    total: int


@dataclass(frozen=True, kw_only=True)
class Erased:
    id: str
    # The card that it was promoted to, which stays.
    card: str | None
