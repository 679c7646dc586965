import re
import shlex

import click
import pytest

from tests.docs import cli_reference
from tests.docs.manual import DOCS, PAGES, READMES, anchors, blocks, links, prose
from tests.support import ROOT

CONTEXTS = {cli_reference.names(context): context for context in cli_reference.commands()}
GROUPS = {path[0] for path in CONTEXTS if len(path) > 1}
SOURCE = "\n".join(file.read_text(encoding="utf-8") for file in (ROOT / "memorytalk").rglob("*.py"))
# Those of the agents, pytest and the scripts.
OTHERS_FLAGS = {"--plugin-dir", "--settings", "--mcp-config", "--postgres", "--demo", "--all"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def flags(context):
    params = context.command.get_params(context)
    return {flag for param in params for flag in (*param.opts, *param.secondary_opts)}


def command_in(words):
    """The command that the words name, and its arguments. Shared options may stand before it."""
    path, words = (), list(words)
    while words and isinstance(CONTEXTS[path].command, click.Group):
        if (word := words.pop(0)) in ("--server", "--user", "--token", "--work"):
            del words[:1]
        elif re.fullmatch(r"[a-z][a-z-]*", word):
            path += (word,)
            assert path in CONTEXTS, f"There is no command {path}."
    return CONTEXTS[path], words


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in (link for link in links(page) if "://" not in link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_code_fences_stand_on_lines_of_their_own(page):
    assert re.findall(r"^.*\S.*```$", page.read_text(encoding="utf-8"), re.MULTILINE) == []


def test_pages_that_the_code_names_exist():
    assert set(re.findall(r"docs/([\w-]+\.md)", SOURCE)) <= {page.name for page in DOCS}


def test_the_readme_leads_to_an_index_of_every_page():
    index = ROOT / "docs/README.md"
    assert "docs/README.md" in links(READMES[0])
    assert {page.name for page in DOCS if page != index} <= set(links(index))


def test_both_readmes_have_the_same_commands_and_links():
    def commands(page):
        """Without comments, quoted text and the paths of metas, which are in the page's language."""
        return [re.sub(r""" +# .*|'.*?'|".*?"|memory\.talk/\S+""", "", block.code) for block in blocks(page)]

    english, chinese = READMES
    assert commands(english) == commands(chinese)
    assert set(links(english)) ^ set(links(chinese)) == {english.name, chinese.name}


def test_the_reference_lists_exactly_the_settings_in_the_code():
    reading = r'\bMEMORY_TALK_|\{PREFIX\}|(?:\.text|\.path|\.number|\b_variable)\("|setting="'
    in_code = set(re.findall(rf"(?:{reading})([A-Z][A-Z_]*[A-Z])\b(?! \w+, )", SOURCE))
    table = prose(ROOT / "docs/reference.md").split("## Settings")[1].split("\n## ")[0]
    assert set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", table, re.MULTILINE)))) == in_code
    shown = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert set(re.findall(r"\bMEMORY_TALK_([A-Z_]*[A-Z])\b", shown)) <= in_code


@each_page
def test_commands_in_blocks_parse_and_those_in_sentences_exist(page):
    for block in blocks(page):
        for line in re.findall(r"(?:^|\(|/bin/| )memory\.talk ([^|>\n]*)", block.code.replace("\\\n", ""), re.M):
            context, arguments = command_in(shlex.split(line, comments=True))
            context.command.make_parser(context).parse_args(arguments)
    for first, *words in map(str.split, re.findall(r"`([^`\s][^`]*)`", prose(page))):
        if first == "memory.talk" or first in GROUPS:
            context, arguments = command_in(words if first == "memory.talk" else [first, *words])
            assert set(re.findall(r"--[a-z][a-z-]*", " ".join(arguments))) <= flags(context), (first, *words)


def test_flags_that_stand_alone_exist():
    text = " ".join(prose(page) for page in PAGES if page.stem != "benchmarks")
    assert set(re.findall(r"`(--[a-z][a-z-]*)", text)) <= OTHERS_FLAGS.union(*map(flags, CONTEXTS.values()))


def test_the_cli_reference_is_current():
    written = cli_reference.FILE.read_text(encoding="utf-8")
    assert written == cli_reference.render(), "Run `python -m tests.docs.cli_reference`."
