import json

import pytest

from memorytalk.laptop.edited_files import describe_files
from tests.support import git, make_repository

SECRET = "ghp_" + "a1B2c3" * 6


def test_a_rule_holds_in_another_worktree_and_spares_a_cells_lines(laptop):
    laptop.commit("sales.ipynb", json.dumps({"cells": [{"id": "c1", "source": ["a = float(1)\n"]}]}))
    git(laptop.shop, "worktree", "add", "../vat")
    laptop.cli("connect", "claude")
    laptop.api.metas.write("card", "shop/money", body="Cents.", fields={"paths": "/sales.ipynb", "forbid": "float"})
    cell = {"notebook_path": "../vat/sales.ipynb", "cell_id": "c1"}
    told = [
        laptop.hook("PreToolUse", tool_name="NotebookEdit", tool_input=cell | {"new_source": f"a = float(1)\n{more}"})
        for more in ("b = 2", "b = float(2)")
    ]
    assert told[0] == "" and "deny" in told[1]


def test_only_the_projects_own_files_are_sent_in_whichever_words_the_agent_names_them(tmp_path):
    for name in ("shop", "diary"):
        (make_repository(tmp_path / name) / "a.py").write_text(name)

    def sent(file):
        payload = {
            "hook_event_name": "PreToolUse",
            "tool_name": "write",
            "tool_input": {"filePath": file, "content": ""},
        }
        found = describe_files(payload, tmp_path / "shop", tmp_path / "home")
        return found["file_text"], found["other_tops"]

    assert [sent("a.py"), sent("../diary/a.py")] == [("shop", []), ("", [])]


@pytest.mark.slow
def test_a_rule_holds_when_a_large_file_is_overwritten_and_spares_its_lines(laptop):
    old_lines = f'price = float(row)\nrate = float(fetch(token="{SECRET}"))\n'
    (laptop.shop / "rates.py").write_text("rate = 1\n" * 50_000 + old_lines)
    laptop.cli("connect", "claude")
    laptop.api.metas.write("card", "shop/money", body="Cents.", fields={"forbid": "float"})
    told = [
        laptop.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "rates.py", "content": old_lines + more})
        for more in ("tax = 2", "tax = float(2)", "price = float(row)")
    ]
    assert ["deny" in each for each in told] == [False, True, True]


def test_of_a_large_file_nothing_is_sent_that_the_edit_does_not_show(tmp_path):
    shop = make_repository(tmp_path / "shop")
    (shop / "a.py").write_text("dropped\n" * 50_000 + "<private>\nsalary\n</private>\nkept\n")
    tool_input = {"file_path": "a.py", "content": "x <private>\nsalary\n</private> x\nkept"}
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": tool_input}
    assert describe_files(payload, shop, tmp_path / "home")["file_text"] == "kept"


def test_a_patch_that_replaces_two_files_sends_the_text_of_both(tmp_path):
    shop = make_repository(tmp_path / "shop")
    for name in "ab":
        (shop / name).write_text(f"old {name}")
    patch = "*** Begin Patch\n*** Add File: a\n+new\n*** Add File: b\n+new\n*** End Patch"
    payload = {"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": patch}}
    assert describe_files(payload, shop, tmp_path / "home")["file_text"] == "old a\nold b"
