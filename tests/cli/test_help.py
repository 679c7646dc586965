import re

import click
import pytest
from click.testing import CliRunner

from memorytalk.cli.help_sections import SECTIONS, UNSORTED
from memorytalk.cli.root import cli
from tests.docs.cli_reference import commands, names

GROUPS = {names(context): context.command for context in commands() if isinstance(context.command, click.Group)}
LARGE = [(), ("work",), ("meta",)]


def help_of(path, width=78):
    return CliRunner().invoke(cli, [*path, "--help"], terminal_width=width).stdout


def sections_in(text):
    """Each heading after the options, with its commands and their descriptions as they are printed."""
    blocks = re.findall(r"^(\S.*):\n((?:  .*\n)+)", text[text.index("Options:") :], re.MULTILINE)[1:]
    rows = r"^  (\S+) +(.*(?:\n   .*)*)"
    return {heading: dict(re.findall(rows, block, re.MULTILINE)) for heading, block in blocks}


def visible(group):
    return sorted(name for name, command in group.commands.items() if not command.hidden)


@pytest.mark.parametrize("path", LARGE, ids=str)
def test_every_command_is_under_one_heading_and_five_everyday_ones_come_first(path):
    sections = sections_in(help_of(path))
    assert not sections.get(UNSORTED), "Put these in memorytalk/cli/help_sections.py."
    heading, first = next(iter(sections.items()))
    assert (heading, len(first)) == ("Everyday", 5)
    placed = " ".join(SECTIONS[GROUPS[path].name].values()).split()
    assert sorted(placed) == visible(GROUPS[path]), "Each command belongs under one heading, and nothing else does."


@pytest.mark.slow
@pytest.mark.parametrize("width", [50, 60, 78])
def test_every_description_is_a_whole_sentence_that_fits_the_terminal(width):
    for path, group in GROUPS.items():
        text = help_of(path, width)
        assert max(map(len, text.splitlines())) <= width, path
        listed = {name: said for section in sections_in(text).values() for name, said in section.items()}
        assert sorted(listed) == visible(group)
        for name, said in listed.items():
            assert re.fullmatch(r"[A-Z].*[^.]\.", said, re.DOTALL), (path, name)
            assert "".join(group.commands[name].help.split()).startswith("".join(said.split())), (path, name)
