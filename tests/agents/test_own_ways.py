"""What single agents do in their own way, checked against the real programs."""

import json
import shutil
import subprocess

import pytest

from tests.agents.lab import reading
from tests.support import wait_until

CODE = "Use List<Cents> where total > 0."


def run(lab, *command):
    subprocess.run(command, env=lab.instance.env, cwd=lab.repository, stdin=subprocess.DEVNULL, check=True)


def test_opencode_loads_our_plugin_from_a_commented_file_and_a_fork_repeats_nothing(lab):
    lab.api.metas.write("card", "shop/payment retries", body=CODE)
    (lab.root / ".config/opencode/opencode.jsonc").write_text('{\n  // None yet.\n  "plugin": [],\n}\n')
    lab.instance.cli("connect", "opencode")
    run(lab, "opencode", "run", "How does the wombat retry payments?")
    assert CODE in lab.model.requests[-1]
    run(lab, "opencode", "run", "--continue", "--fork", "And the bilby?")
    folder = lab.root / ".local/share/opencode/memory-talk"

    def written():
        lines = [line for file in folder.iterdir() for line in file.read_text().splitlines()]
        return [sum(word in line for line in lines) for word in ("wombat", "bilby")], len(list(folder.iterdir()))

    assert written() == ([1, 1], 2)
    assert "0 left out" in lab.instance.cli("import", "opencode") and written() == ([1, 1], 2)
    shutil.rmtree(folder)
    assert "0 left out" in lab.instance.cli("import", "opencode") and written() == ([1, 1], 2)


def test_qwen_reads_our_text_unescaped_and_keeps_its_system_defaults(lab):
    lab.api.metas.write("card", "shop/payment retries", body=CODE)
    (system := lab.root / "etc").mkdir()
    (system / "settings.json").write_text("// The company's.\n{}")
    (system / "system-defaults.json").write_text(json.dumps({"context": {"fileName": "COMPANY.md"}}))
    (lab.repository / "COMPANY.md").write_text("The company's own instructions.")
    variables = {"QWEN_CODE_SYSTEM_SETTINGS_PATH": str(system / "settings.json")}
    lab.instance.cli("run", "--", "qwen", "-p", "How are payments retried?", cwd=lab.repository, **variables)
    request = lab.model.requests[-1]
    assert "| Use List＜Cents＞ where total ＞ 0." in request and "stand for the ASCII" in request
    assert "&gt; Use" not in request and "The company's own instructions." in request


def test_a_qwen_fork_repeats_nothing(lab):
    run(lab, "qwen", "-p", "The wombat")
    run(lab, "qwen", "--continue", "--fork-session", "-p", "The bilby")
    assert "2 imported, 0 already here, 0 left out" in lab.instance.cli("import", "qwen")
    wait_until(lambda: lab.instance.client().search("bilby").hits)
    assert [hit.kind for hit in lab.instance.client().search("wombat", mode="keyword").hits] == ["round"]


@pytest.mark.parametrize(
    ("agent", "tool", "options"),
    [
        ("opencode", "task", {"subagent_type": "general"}),
        ("qwen", "agent", {"subagent_type": "general-purpose", "run_in_background": False}),
    ],
)
def test_a_subagents_own_steps_are_captured_and_imported(lab, agent, tool, options):
    task = {"tool": tool, "input": {"description": "Count", "prompt": "count the modules", **options}}
    # The step reads a file, because on a busy machine Qwen can lose the output of a short shell command.
    (count := lab.repository / "count.txt").write_text("42quokka\n")
    step = reading(agent, count)
    lab.model.rules = {"delegate": [task, {"text": "Done."}], "count the modules": [step, {"text": "One."}]}
    command = {"opencode": ["run"], "qwen": ["--yolo", "-p"]}[agent]
    lab.instance.cli("run", "--", agent, *command, "delegate", cwd=lab.repository)
    wait_until(lambda: lab.instance.client().search("42quokka", mode="keyword").hits, "what the subagent read")

    shutil.rmtree(lab.root / ".local/share/opencode/memory-talk", ignore_errors=True)
    later = {"MEMORY_TALK_HOME": str(lab.root / "later")}
    lab.instance.cli("server", "start", "--port", "0", **later)
    assert "1 imported, 0 already here, 0 left out" in lab.instance.cli("import", agent, **later)
    assert "42quokka" in lab.instance.cli("search", "42quokka", **later)
