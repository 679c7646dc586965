"""Format a work or a memory as text for an agent to read.

A work is one task. A memory is something that was noticed and stored; an instruction is a memory that quotes what a
person told an agent to do, and a note is a memory of a work's progress.
"""

from memorytalk.base.forge_text import issue_as_reference, stated_goal
from memorytalk.base.quotes import inline, quoted
from memorytalk.base.text import shorten
from memorytalk.base.values.instructions import attributed_texts, fate_of
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.review import doubts_about
from memorytalk.base.values.works import Work
from memorytalk.worklets.lifecycle import Worklets


def work_line(worklets: Worklets, work: Work, *, whole: bool = False) -> str:
    goal = stated_goal(work)
    line = f"{work.id} ({_state(worklets, work)}): {goal if whole else inline(shorten(goal, 160))}"
    return f"{line}\n{issue_as_reference(work.issue)}\n" if whole and work.issue else line


def memory_heading(memory: Memory) -> str:
    details = [
        f"shared by {memory.owner}" if memory.shared else "private",
        memory.project and f"project {memory.project}",
        memory.expires_at and f"until {memory.expires_at[:10]}",
        *(_about_instruction(memory) if memory.is_instruction else doubts_about(memory)),
        *(f"#{tag}" for tag in memory.tags),
    ]
    if memory.is_instruction:
        kind = "instruction"
    elif memory.is_note:
        kind = "note"
    else:
        kind = "memory"
    return f"{kind} `{memory.id}` ({inline(', '.join(filter(None, details)))})"


def memory_line(memory: Memory) -> str:
    if not memory.is_instruction:
        return f"- {memory_heading(memory)}: {shorten(memory.content, 200)}"
    texts = (f"\n  {whose}: {inline(shorten(text, 200))}" for whose, text in attributed_texts(memory))
    return f"- {memory_heading(memory)}{''.join(texts)}"


def whole_memory(memory: Memory) -> str:
    if not memory.is_instruction:
        return f"{memory_heading(memory)}\n\n{memory.content}"
    return "\n\n".join(
        [memory_heading(memory), *(f"{whose}:\n{quoted(text)}" for whose, text in attributed_texts(memory))]
    )


def _about_instruction(memory: Memory) -> list[str | None]:
    return [
        fate_of(memory) or memory.standing,
        f"said by {memory.owner} on {(memory.said_at or '')[:10]}",
        f"for {' '.join(memory.paths)}" if memory.paths else None,
    ]


def _state(worklets: Worklets, work: Work) -> str:
    if work.status == "archived":
        return ", ".join(filter(None, [work.outcome or work.status, work.delivery]))
    if work.waiting_on:
        return f"waiting on {', '.join(work.wait_labels())}"
    agents = (f"{each.scheme} {each.state}" for each in worklets.all(work.id))
    return ", ".join(filter(None, [work.status, *agents, work.delivery]))
