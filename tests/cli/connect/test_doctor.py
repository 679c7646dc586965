import json

import pytest

from memorytalk.agents import known_agents


@pytest.fixture
def doctor(run, instance):
    def doctor():
        result = run("doctor", "--json", PATH=str(instance.bin))
        checks = json.loads(result.stdout)["checks"]
        assert all(check["hint"] for check in checks if check["status"] != "ok")
        assert result.exit_code == any(check["status"] == "broken" for check in checks)
        return {check["check"]: f"{check['status']}: {check['detail']}" for check in checks}

    return doctor


def test_a_stopped_server_and_missing_agents_are_not_failures(doctor, save):
    save(".memory.talk/missed-hooks/one.json", "{}")
    found = doctor()
    assert {name: text.partition(":")[0] for name, text in found.items()} == {
        **dict.fromkeys(["git", "tmux"], "ok"),
        **dict.fromkeys(["server", "capture"], "warning"),
        **dict.fromkeys([*known_agents(), "language model"], "absent"),
    }
    assert "missed hooks: 1" in found["capture"]


def test_a_running_server_says_how_far_capture_lags(doctor, server):
    found = doctor()
    assert (server.url in found["server"], found["capture"]) == (True, "ok: Nothing is waiting.")


@pytest.mark.slow
def test_the_server_says_that_capture_is_stalled_and_why(doctor, instance):
    instance.env["MEMORY_TALK_LLM_PROVIDER"] = "anthropic"
    instance.start()
    assert doctor()["extraction"].startswith("broken: Capture is stalled, and nothing is lost. No API key is set")


def test_versions_are_compared_with_what_is_needed_and_tested(doctor, instance):
    for name, version in (("tmux", "tmux 3.1c"), ("git", "git version 2.30.2")):
        (instance.bin / name).unlink()
        instance.program(name, f"echo {version}")
    instance.program("claude", f"echo '{known_agents()['claude'].tested_version} (Claude Code)'")
    instance.program("codex", "echo codex-cli 0.1.0")
    instance.program("kimi", "exit 1")
    found = doctor()
    statuses = [found[name].partition(":")[0] for name in ("tmux", "claude", "codex", "kimi", "claude connection")]
    assert statuses == ["broken", "ok", "warning", "broken", "absent"]
    assert found["git"] == "broken: 2.30.2 is too old."


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("hooks.json", "/memorytalk/hook.py", "/gone/memorytalk/hook.py", "hook command no longer runs"),
        ("config.toml", "sha256:", "stale:", "missing or was changed"),
        ("config.toml", 'command = "', 'command = "/gone', "MCP command no longer runs"),
    ],
)
def test_a_damaged_connection_is_found_and_connect_mends_it(doctor, run, instance, name, old, new, cause):
    run("connect", "codex")
    file = instance.root / ".codex" / name
    file.write_text(file.read_text().replace(old, new))
    assert cause in doctor()["codex connection"]
    run("connect", "codex")
    assert doctor()["codex connection"] == "ok: Hooks and MCP."


def test_a_plugin_list_that_replaces_ours_is_found_and_connect_mends_it(doctor, run, save):
    run("connect", "opencode")
    save(".config/opencode/opencode.jsonc", '{"plugin": ["oven-timer"]}')
    assert doctor()["opencode connection"].startswith("broken")
    run("connect", "opencode")
    assert doctor()["opencode connection"] == "ok: Hooks and MCP."


@pytest.mark.parametrize(
    ("agent", "name", "text", "cause"),
    [
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}', "`disableAllHooks` is true"),
        ("qwen", ".qwen/settings.json", '{"mcp": {"excluded": ["memory_talk"]}}', "`mcp.excluded` names"),
        ("codex", ".codex/config.toml", "features.hooks = false\n", "`features.hooks` is false"),
        ("opencode", ".config/opencode/opencode.jsonc", '{"mcp": {"memory_talk": {"enabled": false}}}', "enabled` is"),
    ],
)
def test_a_setting_that_switches_ours_off_is_named(doctor, run, save, agent, name, text, cause):
    if agent == "opencode":
        run("connect", agent)
    file = save(name, text)
    assert run("connect", agent).exit_code == 0
    assert cause in (found := doctor()[f"{agent} connection"]) and str(file) in found


def test_the_kinds_of_record_that_no_reader_understood_are_named(doctor, server, save):
    said = {"timestamp": "2026-03-02T09:00:00Z", "message": {"content": "Hello"}}
    file = save("a.jsonl", "".join(f"{json.dumps(said | {'type': kind})}\n" for kind in ("user", "hologram")) + "{\n")
    assert "line 2" in server.cli("import", "claude-code", str(file))
    assert doctor()["claude transcripts"].endswith("2 of the records in its transcripts: hologram (1), not JSON (1).")
