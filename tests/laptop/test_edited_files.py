import json

from memorytalk.laptop.edited_files import describe_files
from tests.support import git, make_repository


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
