"""Check that a caller may change or delete a memory, and has read its latest version."""

from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.memories import Memory
from memorytalk.errors import Conflict, Forbidden


def require_may_edit(memory: Memory, by: Actor) -> None:
    """Raise if the caller may not change a memory that it can see.

    Any person may edit a shared memory. An agent may edit only a memory of its own user, and only until a person
    approves ("keeps") that memory in review.
    """
    hint = "It stands. Remember what you found instead, and a person will review both."
    if memory.owner != by.name and not may(by, Permission.EDIT_OTHERS_MEMORIES):
        raise Forbidden(Phrase("memory.not_yours", "Memory {} is {}'s.", memory.id, memory.owner), hint=hint)
    # The limits below apply to agents, except for tools that call through the Open Memory Protocol. That protocol
    # requires that a tool can change its user's memories.
    if not (by.through_omp or may(by, Permission.EDIT_SETTLED_MEMORIES)):
        if memory.is_instruction:
            raise Forbidden(
                Phrase("memory.is_instruction", "Memory {} is a person's instruction.", memory.id),
                hint="If they have changed their mind, call `remember` with their words and `replaces`.",
            )
        if memory.review == "kept" or memory.earlier_content is not None:
            raise Forbidden(Phrase("memory.settled", "A person settled memory {}.", memory.id), hint=hint)


def check_base(memory: Memory, base_rev: str | None) -> None:
    """Raise if the memory has changed since the revision `base_rev`. None skips the check."""
    if base_rev not in (None, memory.rev):
        raise Conflict(
            Phrase(
                "memory.changed",
                "Memory {} has been changed by {} since you read it.",
                memory.id,
                memory.edited_by or memory.owner,
            ),
            hint="Read it again, and make your change to what it says now.",
        )
