"""Tools that store, list and erase memories.

A memory is something that an agent or a person noticed. It is stored outside git, so it can expire or be erased. Each
tool's docstring is sent to the model as the tool's description.
"""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from memorytalk.app.descriptions import memory_heading, memory_line
from memorytalk.app.memories.actions import MemoryActions
from memorytalk.base.quotes import inline
from memorytalk.base.text import shorten
from memorytalk.base.values.memories import MemoryType
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.server.mcp.tool import Call, Tags
from memorytalk.server.mcp.views import reference
from memorytalk.server.parts import Part

_PAGE = 20
_HOW_TO_MERGE = (
    "If it overturns one, make the same call again with that one as `replaces`. If it only repeats an instruction, "
    "call again with that one's sentence as `text` and {} as `replaces`."
)


def remember(
    call: Call,
    actions: Part[MemoryActions],
    text: str,
    quote: str | None = None,
    paths: Annotated[Sequence[str], Field(max_length=20)] = (),
    replaces: str | None = None,
    type: MemoryType = "semantic",
    tags: Tags = (),
    project: str | None = None,
    ttl: str = "never",
) -> str:
    """Save an instruction or a finding, as a sentence that stands alone. Use this if unsure how to save something. If
    the person said it, `quote` their exact words. `paths`: globs of its files. `replaces`: the id it overturns.
    `project` defaults to yours; "" means all. `ttl` is like 7d.
    """
    saved = actions.remember(
        text,
        quote=quote,
        paths=paths,
        replaces=replaces,
        type=type,
        tags=tags,
        project=project,
        directory=call.by.directory,
        ttl=ttl,
        by=call.by,
    )
    lines = [f"Saved {memory_heading(saved)}.", *saved.remarks]
    if saved.is_instruction:
        lines.insert(1, "Later agents will be given it, with the person's words.")
    if saved.similar:
        similar_text = "\n".join(
            f"- {each.kind} `{inline(each.id)}`: {inline(shorten(each.text, 300))}" for each in saved.similar
        )
        lines += [f"It may repeat or contradict:\n{similar_text}", _HOW_TO_MERGE.format(saved.id)]
    return "\n".join(lines)


def note(call: Call, actions: Part[MemoryActions], text: str) -> str:
    """Note this work's progress for whoever continues it. It expires, so use `remember` for what should last."""
    return f"Saved {memory_heading(actions.note(call.work, text, by=call.by))}."


def list(
    call: Call,
    actions: Part[MemoryActions],
    memories: Part[Memories],
    tags: Tags = (),
    project: str | None = None,
    offset: Annotated[int, Field(ge=0)] = 0,
) -> str:
    """List the newest memories and notes."""
    wanted = Filter(tags=tags, namespace=actions.namespace(project))
    page = memories.page(wanted, limit=_PAGE, offset=min(offset, 2**31), by=call.by)
    if not page.memories:
        return "No memories."
    next_offset = offset + _PAGE
    more_hint = (
        f"\n\n{page.total - next_offset:,} more: list on with offset={next_offset}." if page.total > next_offset else ""
    )
    return reference("\n".join(map(memory_line, page.memories))) + more_hint


def forget(call: Call, memories: Part[Memories], id: str) -> str:
    """Erase a memory permanently, by its id."""
    memory = memories.get(id, exact=True, by=call.by)  # No person confirms this, so a partial id is refused.
    memories.delete(memory.id, by=call.by)
    return f"Erased {memory.id}." + (f" The card `{memory.card}` that was made from it stays." if memory.card else "")
