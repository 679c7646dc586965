"""Build the SQL conditions that select memories: those that a caller may see, and those that it asked for."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.text import tag_key
from memorytalk.base.values.memories import Review
from memorytalk.knowledge.memories.tables import memories, memory_tags

Order = Literal["created_at_desc", "created_at_asc", "updated_at_desc"]
ORDERS: dict[Order, tuple[Any, ...]] = {
    "created_at_desc": (memories.c.created_at.desc(), memories.c.number.desc()),
    "created_at_asc": (memories.c.created_at, memories.c.number),
    "updated_at_desc": (memories.c.updated_at.desc(), memories.c.revision.desc()),
}
IS_INSTRUCTION = memories.c.said_at.is_not(None) & memories.c.review.is_distinct_from("pending")


@dataclass(frozen=True, kw_only=True)
class Filter:
    """A filter selects the memories to list. None matches any value, and a memory must have all of the tags."""

    type: str | None = None
    tool: str | None = None
    namespace: str | None = None
    tags: Collection[str] = ()
    owner: str | None = None
    shared_only: bool = False
    work: str | None = None
    is_note: bool | None = None
    review: Review | None = None
    retired: bool | None = None
    is_instruction: bool | None = None


ANY = Filter()


def unexpired() -> sa.ColumnElement[bool]:
    return memories.c.expires_at.is_(None) | (memories.c.expires_at > instant())


def readable_by(actor: Actor) -> sa.ColumnElement[bool]:
    """Select the shared memories and the actor's own, including any that have expired but are not yet erased."""
    return memories.c.shared | (memories.c.owner == actor.private_owner)


def visible_to(actor: Actor) -> sa.ColumnElement[bool]:
    return readable_by(actor) & unexpired()


def matching(wanted: Filter) -> Iterator[sa.ColumnElement[bool]]:
    for name in ("type", "namespace", "owner", "work", "is_note", "review"):
        if (value := getattr(wanted, name)) is not None:
            yield memories.c[name] == value
    if wanted.shared_only:
        yield memories.c.shared
    if wanted.retired is not None:
        yield memories.c.replaced_by.is_not(None) if wanted.retired else memories.c.replaced_by.is_(None)
    if wanted.is_instruction is not None:
        yield IS_INSTRUCTION if wanted.is_instruction else ~IS_INSTRUCTION
    if wanted.tool is not None:
        yield memories.c.source["tool"].as_string() == wanted.tool
    for tag in wanted.tags:
        spellings = [mark + tag_key(tag) for mark in ("", "#", "＃")]
        yield memories.c.id.in_(sa.select(memory_tags.c.memory).where(memory_tags.c.tag.in_(spellings)))
