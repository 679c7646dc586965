"""Convert a row of the memories table to a `Memory`, computing derived fields such as its standing and revision.

A standing tells a reader how far to trust the memory. A row with `said_at` is an instruction, which records what a
person told an agent to do from now on. A review of "kept" means that a person approved the memory.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from memorytalk.base.values.memories import Memory, Offer
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.memories.tables import memories

EDITABLE = ("content", "type", "source", "tags", "namespace", "expires_at", "metadata", "shared", "paths")
_STORED = [field.name for field in fields(Memory) if field.name in memories.c]


def memory_in(row: Any) -> Memory:
    return memory_from(row._mapping)


def memory_from(columns: Mapping[str, Any]) -> Memory:
    values = dict(columns)
    values |= {name: values[name] or [] for name in ("paths", "sessions", "answered_offers")}
    namespace = values["namespace"] or ""
    standing = _standing(values)
    has_offers = values["said_at"] and standing not in ("unreviewed", "superseded")
    return Memory(
        **{name: values[name] for name in _STORED},
        project=namespace.removeprefix(PROJECT_PREFIX) if namespace.startswith(PROJECT_PREFIX) else None,
        rev=hashlib.blake2s(repr([values[name] for name in EDITABLE]).encode(), digest_size=6).hexdigest(),
        earlier_content=(values["kept_version"] or {}).get("content"),
        standing=standing,
        times_said=len(values["sessions"]),
        offers=[each for each in _offers(values) if each not in values["answered_offers"]] if has_offers else [],
    )


def _standing(values: Mapping[str, Any]) -> Standing:
    if values["replaced_by"] or values["overtaken_by"] or (values["said_at"] and values["card"]):
        return "superseded"
    if values["challenges"] or (values["contradicts"] and values["review"] == "kept"):
        return "disputed" if values["review"] != "pending" else "unreviewed"
    if values["said_at"] and values["review"] != "pending":
        if values["issue"]:
            return "disputed"
        # An instruction without a quote is in words that a person wrote or approved.
        return "instructed" if values["quote"] else "settled"
    return "settled" if values["review"] == "kept" else "unreviewed"


def _offers(values: Mapping[str, Any]) -> Iterator[Offer]:
    """Yield what review can suggest for an instruction: sharing it, and making a card of it if it was repeated."""
    if not values["shared"]:
        yield "share"
    if len(values["sessions"]) > 1:
        yield "card"
