"""Render as Markdown the origin of some code: the agent, prompt and work (task) that wrote it."""

from collections.abc import Iterator

from memorytalk.base.actor import credit
from memorytalk.base.quotes import inline, quoted
from memorytalk.base.text import shorten
from memorytalk.base.values.origins import AgentEdit, Origin, Told

_TOLD_LISTED, _TITLE_CHARACTERS, _QUOTE_CHARACTERS = 8, 120, 400


def render_origin(origin: Origin) -> str:
    """Render an origin as a few paragraphs, with no heading."""
    work = f"{origin.work} ({inline(shorten(origin.goal or '', _TITLE_CHARACTERS))})"
    if edit := origin.edit:
        where = f"in {work}" if origin.work else f"in conversation {inline(edit.conversation)}"
        lines = "1 line" if edit.lines == 1 else f"{edit.lines:,} lines"
        parts = [f"{credit(edit.user, edit.agent)} wrote {lines} on {edit.date[:10]}, {where}.", *_context(edit)]
    else:
        parts = [f"The commit is from {work}."]
    if origin.summary:
        parts.append(_quote("The work's summary", origin.summary))
    return "\n\n".join(parts)


def _context(edit: AgentEdit) -> Iterator[str]:
    for label, prompt in (("The conversation began with", edit.first_prompt), ("It was answering", edit.prompt)):
        if prompt:
            yield _quote(f"{label} `{inline(edit.worklet or edit.conversation)}#{prompt.round}`", prompt.text)
    if edit.told:
        # List the items that the agent was given in full, and most recently, since those matter most.
        listed = sorted(edit.told, key=lambda told: (not told.title_only, told.date))[-_TOLD_LISTED:]
        overflow_line = [f"- and {len(edit.told) - len(listed)} more"] if len(edit.told) > len(listed) else []
        yield "\n".join(["It had been given:", *map(_item_line, listed), *overflow_line])


def _quote(label: str, text: str) -> str:
    return f"{label}:\n{quoted(shorten(text, _QUOTE_CHARACTERS))}"


def _item_line(told: Told) -> str:
    notes = f"{told.standing}, only its title" if told.title_only else told.standing
    return f"- {told.kind} `{inline(told.ref)}` ({notes})" + (f": {inline(told.text)}" if told.text else "")
