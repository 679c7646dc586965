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
_COLUMN_GAP = "  "
_PROSE_INDENT = "    "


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
    last_column_start = sum(widths) + len(_COLUMN_GAP) * len(widths)
    # `last_width` is the most that the last column may take, or None if it is not to be cut.
    last_width = _width_left(used=last_column_start) if headings and not whole and sys.stdout.isatty() else None
    if prose and last_width and last_width < _NARROWEST_PROSE:
        heading_line, *row_lines = table([], (row[:-1] for row in cells)).split("\n")
        prose_lines = (_PROSE_INDENT + _cut(row[-1], _width_left(used=len(_PROSE_INDENT))) for row in cells[1:])
        return "\n".join([heading_line, *map("\n".join, zip(row_lines, prose_lines, strict=True))])
    lines = []
    for *leading_cells, last_cell in cells:
        padded = (
            cell + " " * (column_width - width(cell)) for cell, column_width in zip(leading_cells, widths, strict=True)
        )
        lines.append(_COLUMN_GAP.join([*padded, _cut(last_cell, last_width) if last_width else last_cell]).rstrip())
    return "\n".join(lines)


def facts(pairs: Mapping[str, object]) -> str:
    """Format names and values in two columns, leaving out the empty values."""
    return table([], ([name, plain(value)] for name, value in pairs.items() if value not in (None, "", [], {})))


def when(timestamp: str | None) -> str:
    """Format a timestamp in local time, to the minute."""
    return datetime.fromisoformat(timestamp).astimezone().strftime("%Y-%m-%d %H:%M") if timestamp else ""


def _width_left(*, used: int) -> int:
    """Return how wide the last column may be, if `used` cells of the terminal's line come before it."""
    import shutil  # Imported late, because it loads three compression libraries.

    return max(shutil.get_terminal_size().columns - used, _NARROWEST_LAST_COLUMN)


def _cut(text: str, max_width: int) -> str:
    if width(text) <= max_width:
        return text
    text = text[:max_width]
    while width(text) >= max_width:
        text = text[:-1]
    return f"{text}…"
