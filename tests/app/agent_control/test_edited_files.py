"""A rule holds for the file that is edited, wherever the agent stands, and for the lines that the edit adds."""

import json

import pytest

from memorytalk.base.patterns import Pattern
from tests.support import git, make_repository

RULE = {"forbid": r"\bfloat\("}
OLD_LINE = "price = float(row)\n"


@pytest.fixture
def is_refused(hook):
    return lambda name, **arguments: bool(hook("PreToolUse", tool_name=name, tool_input=arguments))


@pytest.mark.slow
@pytest.mark.parametrize("place", ["shop/.worktrees/vat", "vat"])
def test_a_rule_holds_in_another_worktree_and_spares_its_lines(card, shop, is_refused, hook, place):
    card("shop/money", "Cents.", paths="billing/**", **RULE)
    git(shop, "worktree", "add", str(worktree := shop.parent / place))
    file = worktree / "billing/tax.py"
    assert is_refused("Write", file_path=str(file), content=OLD_LINE)
    file.parent.mkdir()
    file.write_text(OLD_LINE)
    assert not is_refused("Write", file_path=str(file), content=f"{OLD_LINE}tax = 7")
    assert not is_refused("Write", file_path=str(worktree / "other.py"), content=OLD_LINE)


def test_a_card_about_a_file_is_given_when_it_is_read_in_another_worktree(card, shop, hook):
    hook("UserPromptSubmit")
    card("shop/money", "Cents.", paths="billing/**")
    git(shop, "worktree", "add", "../vat")
    assert "Cents." in hook("PostToolUse", tool_name="Read", tool_input={"file_path": "../vat/billing/tax.py"})


def test_a_file_of_another_project_is_held_to_that_projects_rules(bench, card, shop, is_refused):
    for name in ("bank", "blog"):
        bench.projects.at(make_repository(shop.parent / name))
    card("bank/money", "Cents.", **RULE)
    files = ["../bank/a.py", "../blog/a.py", "a.py", "../a.py"]
    assert [is_refused("Write", file_path=file, content=OLD_LINE) for file in files] == [True, False, False, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        ({"cell_id": "c1", "new_source": f"{OLD_LINE}print(price, row)"}, False),
        ({"cell_id": "cell-1", "new_source": OLD_LINE}, False),
        ({"cell_number": 1, "new_source": OLD_LINE}, False),
        ({"cell_id": "c1", "new_source": OLD_LINE, "edit_mode": "delete"}, False),
        ({"cell_id": "c1", "new_source": f"{OLD_LINE}tax = float(rate) * price"}, True),
        ({"cell_id": "c1", "new_source": OLD_LINE, "edit_mode": "insert"}, True),
        ({"cell_id": "c0", "new_source": OLD_LINE}, True),
        ({"cell_id": "missing", "new_source": OLD_LINE}, True),
    ],
)
def test_a_notebook_cell_may_keep_its_own_lines(card, shop, is_refused, arguments, refused):
    card("shop/money", "Cents.", **RULE)
    cells = [{"id": "c0", "source": "import csv"}, {"id": "c1", "source": [OLD_LINE, "print(price)"]}]
    (shop / "sales.ipynb").write_text(json.dumps({"cells": cells}))
    assert is_refused("NotebookEdit", notebook_path="sales.ipynb", **arguments) == refused


def test_a_rule_holds_for_a_file_with_a_long_path(card, shop, is_refused):
    card("shop/money", "Cents.", **RULE)
    assert is_refused("Write", file_path=str(shop / ("folder/" * 60) / "tax.py"), content=OLD_LINE)


def test_a_large_file_is_not_matched_line_by_line_which_would_outlast_the_hook(card, shop, is_refused, monkeypatch):
    card("shop/money", "Cents.", **RULE)
    (shop / "rates.py").write_text("".join(f"rate_{n} = {n}\n" for n in range(20_000)) + OLD_LINE)
    matched, count_in = [], Pattern.count_in
    monkeypatch.setattr(Pattern, "count_in", lambda pattern, line: matched.append(line) or count_in(pattern, line))
    assert not is_refused("Write", file_path="rates.py", content="prices = float(row)")
    assert is_refused("Write", file_path="rates.py", content=f"{OLD_LINE}tax = float(2)")
    assert len(matched) < 2000
