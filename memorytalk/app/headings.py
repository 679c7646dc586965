"""Describes a work or a memory in one line."""

from memorytalk.base.quoting import inline
from memorytalk.base.text import shorten
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.review import doubts_about
from memorytalk.base.values.works import Work
from memorytalk.worklets.lifecycle import Worklets


def work_line(worklets: Worklets, work: Work, *, whole: bool = False) -> str:
    return f"{work.id} ({_state(worklets, work)}): {work.goal if whole else inline(shorten(work.goal, 160))}"


def memory_heading(memory: Memory) -> str:
    about = [
        f"shared by {memory.owner}" if memory.shared else "private",
        memory.project and f"project {memory.project}",
        memory.expires_at and f"until {memory.expires_at[:10]}",
        *doubts_about(memory),
        *(f"#{tag}" for tag in memory.tags),
    ]
    return f"{'note' if memory.is_note else 'memory'} `{memory.id}` ({inline(', '.join(filter(None, about)))})"


def _state(worklets: Worklets, work: Work) -> str:
    if work.status == "archived":
        return ", ".join(filter(None, [work.outcome or work.status, work.delivery]))
    if work.waiting_on:
        return f"waiting on {', '.join(work.waiting_on)}"
    agents = (f"{each.scheme} {each.state}" for each in worklets.all(work.id))
    return ", ".join(filter(None, [work.status, *agents, work.delivery]))
