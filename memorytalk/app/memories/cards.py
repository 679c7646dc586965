"""Work out the path, body and fields of the card that a memory is promoted to.

A memory is something that was noticed, and a card is a statement that the team has agreed on. An instruction is a
memory that quotes what a person told an agent to do.
"""

import re
from collections.abc import Sequence
from typing import Any

from memorytalk.base.names import safe_name
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.metas.paths import join
from memorytalk.works.projects import Projects

_TITLE_CHARACTERS = 60
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？\n]")


def default_path(memory: Memory, text: str, projects: Projects) -> str:
    """Return a path titled by the start of the text, in the folder of the memory's project if it has one."""
    # One extra character shows whether the title must be cut.
    title = safe_name(_SENTENCE_END.split(text, maxsplit=1)[0].replace("`", ""), _TITLE_CHARACTERS + 1)
    if len(title) > _TITLE_CHARACTERS:
        whole_words = title.rpartition(" ")[0]
        title = whole_words if len(whole_words) > _TITLE_CHARACTERS // 2 else title[:_TITLE_CHARACTERS]
    project_folders = (folder for each in projects.all() if each.name == memory.project for folder in each.folders)
    return join(next(project_folders, ""), title.rstrip(" .,;:，；：、") or memory.id)


def card_body(memory: Memory, text: str) -> str:
    """Return the card's body, which for an instruction also names who gave it and when.

    The credit is in the card itself, because the card outlasts the memory and may have another author.
    """
    if not memory.is_instruction:
        return text
    credit = "出自 {} 于 {} 给出的指示。" if is_mostly_unspaced(text) else "From an instruction that {} gave on {}."
    return f"{text.rstrip()}\n\n{credit.format(memory.owner, (memory.said_at or '')[:10])}"


def card_fields(
    memory: Memory, *, forbid: Sequence[str], paths: Sequence[str] | None, project: str | None
) -> dict[str, Any]:
    paths = memory.paths if paths is None else paths
    fields = {
        "tags": memory.tags,
        "project": project,
        "paths": list(paths),
        # An instruction without paths is given to every agent at its start. Pinning its card has the same effect.
        "pinned": memory.is_instruction and not paths,
        "forbid": list(forbid),
    }
    return {name: value for name, value in fields.items() if value}
