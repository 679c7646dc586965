import random

import pytest

from memorytalk.base.outline import outline_of


def parts_of(text, path="a.md"):
    return [(each.level, each.heading, each.prose) for each in outline_of(text, path).sections[1:]]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "# Ovens\nGas.\n## Heat\nHigh.\n"),
        ("a.md", "#\xa0Ovens\n\nGas.\n\n##\u3000Heat ##\n\nHigh."),
        ("a.md", "Ovens\n=====\nGas.\n\nHeat\n----\nHigh."),
        ("a.md", "# Ovens\nGas.\n```mermaid\n---\ntitle: A\n---\n```\n## Heat\n~~~\n# no\n```\n~~~\nHigh."),
        ("a.md", "# Ovens\n\nGas.\n\n<!--\n# no\n-->\n\n## Heat\n\nHigh.\n\n    # no"),
        ("a.rst", "=====\nOvens\n=====\n\nGas.\n\n.. _heat:\n\nHeat\n~~~~\n\nHigh."),
        ("a.rst", "Ovens\n-----\n\nGas.\n\n.. code-block:: sh\n\n   # no\n   ls\n\nHeat\n====\n\nHigh."),
        ("a.adoc", "= Ovens\n\nGas.\n\n----\n== no\n----\n\n== Heat\n\nHigh."),
    ],
)
def test_headings_are_those_that_a_reader_sees(path, text):
    assert parts_of(text, path) == [(1, "Ovens", ["Gas."]), (2, "Heat", ["High."])]


@pytest.mark.parametrize(
    "header",
    [
        "---\ntitle: Gas ovens\nstatus: final\n---\n",
        '---\n\n# Optional.\nTitle: "Gas ovens"\nstatus: final # or rejected\n---\n',
        '+++\ntitle = "Gas ovens"\nstatus = "final"\n+++\n',
        "BEP: 12\nTitle: Gas\n  ovens\nStatus: final\n\n",
    ],
)
def test_a_header_gives_fields_and_no_text(header):
    outline = outline_of(f"{header}Hot.")
    assert (outline.fields["title"], outline.fields["status"]) == ("Gas ovens", "final")
    assert [each.prose for each in outline.sections] == [["Hot."]]


def test_any_mixture_of_blocks_comes_back_as_it_was_written():
    chance = random.Random(7)
    for _ in range(200):
        blocks, expected = [], []
        for number in range(chance.randint(1, 6)):
            level, heading, prose = chance.randint(1, 6), chance.choice(["Step", "步骤", "`a # b`"]) + str(number), []
            is_underlined = level < 3 and chance.random() < 0.3
            blocks.append(f"\n{heading}\n{'=-'[level - 1] * 3}" if is_underlined else f"{'#' * level} {heading}")
            for _ in range(chance.randint(0, 3)):
                fence, inside = chance.choice(["````", "~~~"]), chance.choice(["# no", "no\n---", "\n\n## no\n", "```"])
                prose.append(chance.choice(["One line.", "Two\nlines.", "#1 is no heading.", "中文。"]))
                blocks += [prose[-1], f"{fence}\n{inside}\n{fence}"]
            expected.append((level, heading, prose))
        text = "".join(block + chance.choice(["\n", "\n\n"]) for block in blocks)
        assert parts_of(text) == expected, text
