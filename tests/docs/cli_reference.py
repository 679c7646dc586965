"""Writes docs/cli.md: `python -m tests.docs.cli_reference`."""

import click

from memorytalk.cli.root import cli
from tests.support import ROOT

FILE = ROOT / "docs/cli.md"
_INTRO = "# CLI reference\n\nEach command's `--help`. `python -m tests.docs.cli_reference` writes this page.\n"


def commands(command=cli, name="memory.talk", parent=None):
    """The context of each command, parents first."""
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield context
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        if not (found := command.get_command(context, child)).hidden:
            yield from commands(found, child, context)


def names(context):
    """The words after `memory.talk`."""
    return (*names(context.parent), context.info_name) if context.parent else ()


def render():
    sections = [_INTRO]
    for context in commands():
        path = names(context) or [context.info_name]
        sections.append(f"{'#' * (len(path) + 1)} {' '.join(path)}\n\n```text\n{context.get_help()}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    FILE.write_text(render(), encoding="utf-8")
