"""These values list a project's instructions, and the functions describe an instruction for display.

An instruction is a memory of what a person told an agent to do from now on. It is in force while it is "given", that
is, put into agents' contexts.
"""

from dataclasses import dataclass

from memorytalk.base.text_comparison import quotes
from memorytalk.base.values.memories import Memory


@dataclass(frozen=True, kw_only=True)
class ProjectInstructions:
    project: str
    # Whether the instructions that the caller gives in their own terminal reach the team.
    share_instructions: bool
    # The caller's own instructions and the shared ones. Those in force come first, and then the most recently said.
    instructions: list[Memory]
    total: int


@dataclass(frozen=True, kw_only=True)
class SharingChange:
    project: str
    share_instructions: bool
    # How many of the caller's instructions were shared, or made private again.
    changed: int


def attributed_texts(instruction: Memory) -> list[tuple[str, str]]:
    """Return the person's words and the agent's sentence, each after a label that says whose it is."""
    if not instruction.quote:
        return [(f"as edited by {instruction.edited_by}" if instruction.edited_by else "text", instruction.content)]
    words = (f"{instruction.owner}'s words", instruction.quote)
    if quotes(instruction.content, instruction.quote):  # As after "Remember that", where no agent reworded it.
        return [words]
    return [words, ("agent's sentence", instruction.content)]


def fate_of(instruction: Memory) -> str | None:
    """Say why an instruction is no longer given, or is in doubt."""
    if instruction.card:
        return f"no longer given: it is now the card {instruction.card!r}"
    if instruction.replaced_by:
        return f"no longer given: replaced by {instruction.replaced_by}"
    if instruction.overtaken_by:
        return f"no longer given: overtaken by the card {instruction.overtaken_by!r}"
    if instruction.issue:
        return f"disputed in the issue {instruction.issue!r}"
    if opposed := instruction.challenges or instruction.contradicts:
        return f"disputed: it disagrees with {opposed!r}"
    return None
