"""Print the results of commands, as JSON for programs or as aligned text for people."""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import TypeVar

import click

from memorytalk.base.text import plain, printable
from memorytalk.cli.base import session

T = TypeVar("T")
_NARROWEST_LAST_COLUMN = 24
_NARROWEST_PROSE = 40


def show(data: T, render: Callable[[T], str] | str, *, markdown: bool = False) -> None:
    """Print `data` as JSON under `--json`. Otherwise print `render`, which is a text or a function of the data."""
    if session().json:
        click.echo(json.dumps(data, default=asdict, ensure_ascii=False, indent=2))
        return
    # Stored text must not be able to send control sequences to the terminal.
    text = printable(render if isinstance(render, str) else render(data)).rstrip("\n")
    if markdown and sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(text, hyperlinks=False))
    elif text:
        click.echo(text)


def warn(*messages: str) -> None:
    for message in messages:
        click.echo(printable(f"warning: {message}"), err=True)


def width(text: str) -> int:
    """Return the text's width in terminal cells. A Chinese character takes two, and a combining accent none."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if not unicodedata.combining(c))


def table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    empty: str = "",
    whole: bool = False,
    prose: bool = False,
) -> str:
    """Align the rows in columns, or return `empty` if there are no rows.

    On a terminal, the last column of a table with headings is cut to fit, unless `whole` is set. Nothing is cut in a
    pipe. If `prose` is set and the other columns leave little room, the last column goes on a line of its own.
    """
    cells = [["" if cell is None else str(cell).replace("\n", " ").replace("\t", " ") for cell in row] for row in rows]
    if not cells:
        return empty
    if headings:
        cells.insert(0, [heading.upper() for heading in headings])
    widths = [max(width(row[column]) for row in cells) for column in range(len(cells[0]) - 1)]
    room = _room_beside(widths) if headings and not whole and sys.stdout.isatty() else None
    if prose and room and room < _NARROWEST_PROSE:
        heading_line, *above = table([], (row[:-1] for row in cells)).split("\n")
        below = (f"    {_cut(row[-1], _room_beside([2]))}" for row in cells[1:])
        return "\n".join([heading_line, *map("\n".join, zip(above, below, strict=True))])
    lines = []
    for *first, last in cells:
        padded = (cell + " " * (wide - width(cell)) for cell, wide in zip(first, widths, strict=True))
        lines.append("  ".join([*padded, _cut(last, room) if room else last]).rstrip())
    return "\n".join(lines)


def facts(pairs: Mapping[str, object]) -> str:
    """Format names and values in two columns, leaving out the empty values."""
    return table([], ([name, plain(value)] for name, value in pairs.items() if value not in (None, "", [], {})))


def when(timestamp: str | None) -> str:
    """Format a timestamp in local time, to the minute."""
    return datetime.fromisoformat(timestamp).astimezone().strftime("%Y-%m-%d %H:%M") if timestamp else ""


def _room_beside(widths: Sequence[int]) -> int:
    import shutil  # Imported late, because it loads three compression libraries.

    return max(shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths), _NARROWEST_LAST_COLUMN)


def _cut(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    text = text[:room]
    while width(text) >= room:
        text = text[:-1]
    return f"{text}…"
