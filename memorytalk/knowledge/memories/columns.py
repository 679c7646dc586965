"""Work out which columns to write when a memory is added or edited. Nothing here touches the database.

To keep a memory is to approve it in review. A tool is an application that calls through the Open Memory Protocol.
Unlike other agents, it may rewrite text that a person wrote or kept. The column `kept_version` then saves the person's
version, whose text is `Memory.earlier_content`.
"""

from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.memories import Memory
from memorytalk.errors import Conflict, Forbidden
from memorytalk.knowledge.memories.drafts import (
    MEMORY_ID,
    Draft,
    InvalidField,
    checked_time,
    checked_values,
    masked_values,
    new_id,
)
from memorytalk.knowledge.memories.rows import EDITABLE

# These fields hold text that someone wrote, so editing one must destroy the copies of its old value.
TEXT_FIELDS = {"content", "tags", "metadata"}
# These fields are saved in `kept_version`.
RESTORED_FIELDS = ("content", "type", "tags", "namespace", "expires_at")


def columns_of_new(draft: Draft, by: Actor) -> dict[str, Any]:
    """Validate a new memory, and return its columns."""
    values = _masked_if_agent(by, checked_values(draft))
    if draft.id is not None and not MEMORY_ID.fullmatch(str(draft.id)):
        raise InvalidField("id", Phrase("memory_field.memory_id", "must be `mem_` and then letters or digits"))
    created = checked_time(draft.created_at, "created_at") if draft.created_at else instant()
    values |= {"id": draft.id or new_id("mem"), "owner": by.name, "work": draft.work, "is_note": draft.is_note}
    values |= {name: getattr(draft, name) for name in ("round", "quote", "review", "contradicts", "said_at")}
    values |= {"created_at": created, "fingerprint": draft.fingerprint}
    values["updated_at"] = checked_time(draft.updated_at, "updated_at") if draft.updated_at else created
    return values


def columns_after_edit(old: Memory, changes: dict[str, Any], by: Actor) -> dict[str, Any]:
    """Validate changes to a memory's fields. Return the columns that differ, and those that change as a result."""
    if changes.get("shared", old.shared) != old.shared and old.owner != by.name:
        raise Forbidden(
            Phrase("memory.owner_makes_private", "Only {} may make this memory private.", old.owner), hint="Ask them."
        )
    values = _masked_if_agent(by, _changed_values(old, changes))
    if "content" in values:
        # Drop the quote and the claim (a quote that an agent reported, not yet found in a prompt), because they would
        # preserve the old words. An agent's new text also needs review.
        values |= {"quote": None, "claim": None, **_review_after_edit(old, by)}
    if values.keys() & TEXT_FIELDS:
        values["edited_by"] = by.name
    # The memory is being shared after a tool rewrote it, and the person's earlier version is still saved.
    if values.get("shared") and old.earlier_content is not None and "content" not in values:
        if old.review != "kept":
            raise Conflict(
                Phrase(
                    "memory.unreviewed_change", "A tool has changed memory {}, and nobody has reviewed that.", old.id
                ),
                hint="Keep or discard the edit first.",
            )
        values["kept_version"] = None  # Share only the current text, not the earlier version.
    if values.keys() & {"content", "paths", "namespace"} and not by.is_agent:
        values["overtaken_by"] = None  # The edit makes the instruction newer than any card that had overtaken it.
    if values.get("paths"):
        # Giving a memory paths makes it an instruction about those files, and `said_at` marks it as one.
        values["said_at"] = old.said_at or instant()
    if "shared" in values:
        # The owner has now chosen, so review need not offer to share the memory.
        values["answered_offers"] = [*old.answered_offers, "share"]
    return values


def _changed_values(old: Memory, changes: dict[str, Any]) -> dict[str, Any]:
    if isinstance(changes.get("source"), dict):
        changes = changes | {"source": old.source | changes["source"]}
    values = checked_values(Draft(**{name: getattr(old, name) for name in EDITABLE} | changes))
    return {name: value for name, value in values.items() if value != getattr(old, name)}


def _review_after_edit(old: Memory, by: Actor) -> dict[str, Any]:
    """Return the review columns to set when a memory's text is edited.

    A person's text needs no review. If a tool replaces a person's text, the old version is saved until the review.
    """
    if not by.is_agent:
        return {"review": old.review if old.is_note else "kept", "kept_version": None}
    if old.review == "kept" or old.is_instruction:
        kept = {name: getattr(old, name) for name in RESTORED_FIELDS}
        if old.is_instruction:
            kept["quote"] = old.quote
        return {"review": "pending", "kept_version": kept}
    return {}


def _masked_if_agent(by: Actor, values: dict[str, Any]) -> dict[str, Any]:
    return masked_values(values) if by.is_agent else values
