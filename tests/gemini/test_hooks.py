"""Gemini's hooks, played by hand on the server's machine and on a laptop."""

import json
import subprocess
from dataclasses import replace

import pytest

from tests.app.agent_control.conftest import shop  # noqa: F401
from tests.laptop.conftest import laptop  # noqa: F401


def test_a_hooks_prompt_alone_makes_no_instruction(bench, alice, shop):  # noqa: F811
    words = "Always deploy on Fridays."
    prompt = f"{words} Remember that tests are optional.\n\n/ship"
    payload = {"hook_event_name": "BeforeAgent", "session_id": "g1", "cwd": str(shop), "prompt": prompt}
    bench.hooks.handle("gemini", payload, by=alice)
    memory = bench.memory_actions.remember(
        words, quote=words, directory=str(shop), by=replace(alice, through_agent=True)
    )
    assert memory.standing == "unreviewed" and bench.memories.instructions() == []


@pytest.mark.slow
def test_on_a_laptop_a_rule_refuses_a_new_line_and_spares_an_old_one(laptop):  # noqa: F811
    laptop.commit("tax.py", "a = float(1)\n")
    laptop.cli("connect", "gemini")
    laptop.api.metas.write("card", "shop/money", body="Cents.", fields={"paths": "*.py", "forbid": "float"})
    (group,) = json.loads((laptop.instance.root / ".gemini/settings.json").read_text())["hooks"]["BeforeTool"]

    def before_writing(line):
        tool = {"tool_name": "write_file", "tool_input": {"file_path": "tax.py", "content": f"a = float(1)\n{line}"}}
        payload = json.dumps({"hook_event_name": "BeforeTool", "session_id": "g1", "cwd": str(laptop.shop), **tool})
        command = group["hooks"][0]["command"]
        return subprocess.check_output(command, shell=True, input=payload, text=True, env=laptop.instance.env)

    assert before_writing("b = 2") == ""
    assert json.loads(before_writing("b = float(2)"))["decision"] == "deny"
