"""Tools that keep, list and erase memories."""

from typing import Annotated

from pydantic import Field

from memorytalk.app.headings import memory_heading, memory_line
from memorytalk.base.values.memories import MemoryType
from memorytalk.knowledge.memories.store import Filter
from memorytalk.server.mcp.tool import Call, Tags
from memorytalk.server.mcp.views import reference

_PAGE = 20


def remember(
    call: Call,
    text: str,
    type: MemoryType = "semantic",
    tags: Tags = (),
    project: str | None = None,
    ttl: str = "never",
) -> str:
    """Keep one preference or finding for later, as a sentence that stands alone. In a work, the team sees it.
    `project` defaults to yours; "" means all. `ttl` is like 12h or 7d."""
    kept = call.bench.remembering.remember(
        text, type=type, tags=tags, project=project, directory=call.by.directory, ttl=ttl, by=call.by
    )
    return f"Kept {memory_heading(kept)}."


def note(call: Call, text: str) -> str:
    """Note your work's progress for whoever continues it. It expires."""
    return f"Kept {memory_heading(call.bench.remembering.note(call.work, text, by=call.by))}."


def list(call: Call, tags: Tags = (), project: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """The newest memories and notes."""
    wanted = Filter(tags=tags, namespace=call.bench.remembering.namespace(project))
    page = call.bench.memories.page(wanted, limit=_PAGE, offset=min(offset, 2**31), by=call.by)
    if not page.memories:
        return "No memories."
    end = offset + _PAGE
    more = f"\n\n{page.total - end:,} more: list on with offset={end}." if page.total > end else ""
    return reference("\n".join(map(memory_line, page.memories))) + more


def forget(call: Call, id: str) -> str:
    """Erase a memory or a note for good."""
    memory = call.bench.memories.get(id, exact=True, by=call.by)  # Nobody is asked first, so nothing is guessed.
    call.bench.memories.delete(memory.id, by=call.by)
    return f"Erased {memory.id}." + (f" The card `{memory.card}` that was made from it stays." if memory.card else "")
