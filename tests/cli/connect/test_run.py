import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from memorytalk.agents import Setup, known_agents


@pytest.mark.parametrize("agent", ["claude", "codex", "kimi"])
def test_the_agent_gets_its_arguments_and_gives_its_exit_code(instance, agent):
    instance.program(agent, 'printf "%s\\n" "$MEMORY_TALK_LAUNCHED $MEMORY_TALK_USER" "$@"; exit 7')
    result = instance.run("--user", "alice", "run", "--", agent, "exec", "--json", "$(not run) 你好")
    lines = result.stdout.splitlines()
    assert (result.returncode, lines[0], lines[-3:]) == (7, "1 alice", ["exec", "--json", "$(not run) 你好"])


def test_the_agent_is_run_in_the_work_that_was_named(instance):
    instance.program("claude", 'printf "%s\\n" "$MEMORY_TALK_WORK" "$@"')
    lines = instance.cli("run", "--work", "work_0", "--", "claude", "--resume").splitlines()
    assert (lines[0], lines[-1]) == ("work_0", "--resume")


def test_its_settings_last_only_as_long_as_the_launch(instance):
    instance.program("claude", 'echo "$4"; cat "$2" "$4"')
    settings, content = instance.cli("run", "--", "claude").splitlines()
    assert "hook.py" in content and '"memorytalk", "mcp"' in content
    assert not Path(settings).parent.exists()
    assert not list(instance.root.glob(".claude*"))


def test_the_users_own_settings_join_ours(instance):
    instance.program("claude", 'shift 3; cat "$1"; echo; shift; echo "$@"')
    mine = json.dumps({"model": "small", "permissions": {"allow": ["Read"]}})
    settings, rest = instance.cli("run", "--", "claude", "-p", "Hi", "--settings", mine, "--verbose").splitlines()
    assert json.loads(settings)["permissions"] == {"allow": ["Read", "mcp__memory_talk"]}
    assert (json.loads(settings)["model"], "hook.py" in settings, rest) == ("small", True, "-p Hi --verbose")


def test_a_setting_that_was_changed_inside_kimi_outlasts_its_next_launch(tmp_path):
    setup = Setup(environment={"HOME": str(tmp_path)}, folder=tmp_path / "w1", hook="hook", mcp="http://localhost")
    config = Path(known_agents()["kimi"].launch(setup).environment["KIMI_CODE_HOME"], "config.toml")
    config.write_text(f'default_model = "large"\n{config.read_text()}')
    (tmp_path / ".kimi-code/config.toml").write_text('theme = "dark"\n')
    known_agents()["kimi"].launch(setup)
    assert {"default_model": "large", "theme": "dark"}.items() < tomllib.loads(config.read_text()).items()


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_the_agent_decides_what_a_signal_means(instance, send, number):
    instance.program("claude", "trap 'exit 5' INT TERM; sleep 0.1; echo ready; while :; do sleep 0.1; done")
    command = [sys.executable, "-m", "memorytalk", "run", "--", "claude"]
    with subprocess.Popen(command, env=instance.env, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        send(process.pid, number)
        assert process.wait(30) == 5


@pytest.mark.parametrize(("program", "cause"), [("vim", "not an agent"), ("/no/such/codex", "not installed")])
def test_what_cannot_be_run_is_refused(run, program, cause):
    result = run("run", "--", program)
    assert (result.exit_code, cause in result.stderr) == (1, True)
