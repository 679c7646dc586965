"""Format an instruction, which is something that a person told an agent, for the commands that print one."""

from textwrap import indent

from memorytalk.base.text import shorten
from memorytalk.base.values.instructions import attributed_texts, fate_of
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.why import Uses
from memorytalk.cli.output import facts, when

_LISTED_CHARACTERS = 300


def instruction_facts(memory: Memory) -> dict[str, object]:
    sessions = f", in {memory.times_said:,} sessions" if memory.times_said > 1 else ""
    return {
        "said": f"by {memory.owner}, {when(memory.said_at)}{sessions}",
        "given": None if memory.times_given is None else _times(memory.times_given),
        "paths": memory.paths,
        "status": fate_of(memory),
    }


def places_given(uses: Uses) -> str:
    """List the works (tasks) and conversations whose agents were given an instruction.

    Teammates' private conversations are only counted, and not named.
    """
    places = dict.fromkeys(use.work or f"conversation {use.conversation}".strip() for use in uses.uses)
    return "; ".join([*places, *map(str, uses.other_conversations)])


def listed_instruction(memory: Memory) -> str:
    about = ["instruction", "shared" if memory.shared else "private", memory.project and f"project {memory.project}"]
    texts = {whose: shorten(text, _LISTED_CHARACTERS) for whose, text in attributed_texts(memory)}
    lines = facts(texts | instruction_facts(memory) | {"tags": memory.tags})
    return f"{memory.id} ({', '.join(filter(None, about))})\n{indent(lines, '  ')}"


def whole_instruction(memory: Memory) -> str:
    return "\n\n".join(f"{whose}:\n{indent(text, '  ')}" for whose, text in attributed_texts(memory))


def _times(count: int) -> str:
    return {0: "never", 1: "once"}.get(count, f"{count:,} times")
