import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.agents import known_agents
from memorytalk.agents.codex import hook_trust
from memorytalk.agents.settings.json_text import JSON, JSONC
from memorytalk.cli.connect.programs import connectable

HOOKS = """{
\t"model":   "opus", "cost": 1.50,
\t"hooks": {
\t\t"Stop": [
\t\t\t{"hooks": [{"type": "command", "command": "say \\u5b8c 成"}]}
\t\t]
\t}
}
"""
SERVERS = '{"mcpServers":{"mine":{"command":"x"}}}'
TABLES = """# Mine.
model = 'big'  # The best.

[mcp_servers.mine]
command = "x"

# About the profile.
[profiles.fast]
model = "small"
"""
LISTED = '# Mine.\n[[hooks]]\nevent = "Stop"\ncommand = "say"  # Loud.\n\n[other]\nx = 1'
COMMENTED = """// Mine.
{
  "$schema": "https://example.invalid/*.json", /* Not a comment: "//" */
  "plugin": [
    "a", // The first, 第一.
    // "b"
  ],
  "hooks": {
    // None yet.
    "Stop": [{"hooks": []}]
  },
}
"""
THEIRS = [
    ("claude", {".claude/settings.json": HOOKS, ".claude.json": SERVERS}),
    ("codex", {".codex/hooks.json": HOOKS, ".codex/config.toml": TABLES}),
    ("codex", {".codex/hooks.json": HOOKS, ".codex/config.toml": 'mcp_servers.mine.command = "x"\n'}),
    ("codex", {".codex/hooks.json": HOOKS, ".codex/config.toml": 'mcp_servers = {mine = {command = "x"}}\n'}),
    ("kimi", {".kimi-code/config.toml": LISTED, ".kimi-code/mcp.json": SERVERS}),
    ("kimi", {".kimi-code/config.toml": 'hooks = [{event = "Stop", command = "say"}]\n'}),
    ("cursor", {".cursor/mcp.json": SERVERS}),
    ("qwen", {".qwen/settings.json": COMMENTED.replace('"a",', '"a"').replace("},\n}", "}\n}")}),
    ("opencode", {".config/opencode/opencode.json": COMMENTED}),
    ("opencode", {".config/opencode/opencode.jsonc": COMMENTED}),
]


def contents(files):
    return [file.read_bytes() for file in files]


def changed(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["changed"]


@pytest.mark.parametrize("from_windows", [False, True])
@pytest.mark.parametrize(("agent", "texts"), THEIRS)
def test_twice_is_once_and_disconnect_gives_back_every_byte(run, save, agent, texts, from_windows):
    files = [save(name, "\ufeff" + t.replace("\n", "\r\n") if from_windows else t) for name, t in texts.items()]
    theirs = contents(files)
    assert changed(run("connect", agent, "--json"))
    assert all(b"memorytalk" in content for content in contents(files))
    assert not changed(run("connect", agent, "--json"))
    assert changed(run("disconnect", agent, "--json"))
    assert contents(files) == theirs


@pytest.mark.parametrize("agent", connectable())
def test_ours_are_known_after_the_install_and_the_home_have_moved(run, instance, agent):
    assert not changed(run("disconnect", agent, "--json"))
    files = [instance.root / name for name in changed(run("connect", agent, "--json"))]
    first = contents(files)
    run("connect", agent, MEMORY_TALK_HOME="/it's moved")
    assert not any(str(instance.home).encode() in content for content in contents(files))
    run("connect", agent)
    assert [sorted(content.split()) for content in contents(files)] == [sorted(content.split()) for content in first]
    for file in files:
        file.write_text(file.read_text().replace("/memorytalk/hook.py", "/old/memorytalk/hook.py"))
    run("disconnect", agent, MEMORY_TALK_HOME="/elsewhere")
    assert {content.strip() for content in contents(files)} <= {b"", b"{}"}


def test_a_comment_written_below_our_entries_stays(run, instance):
    run("connect", "kimi")
    config = instance.root / ".kimi-code/config.toml"
    config.write_text(config.read_text() + "\n# Later.\n[later]\nx = 1\n")
    run("disconnect", "kimi")
    assert config.read_text().strip() == "# Later.\n[later]\nx = 1"


def test_codex_trusts_only_our_hooks_and_the_users_trust_follows_theirs(run, save):
    hooks, config = save(".codex/hooks.json", HOOKS), save(".codex/config.toml", "")
    run("connect", "codex")
    data, later = json.loads(hooks.read_text()), {"type": "command", "command": "later"}
    assert tomllib.loads(config.read_text())["hooks"]["state"] == dict(
        hook_trust(str(hooks), event, int(event == "Stop"), data["hooks"][event][-1]["hooks"][0])
        for event in known_agents()["codex"].events
    )
    data["hooks"]["Stop"].append({"hooks": [later]})
    hooks.write_text(json.dumps(data))
    config.write_text(config.read_text() + f'[hooks.state."{hooks}:stop:2:0"]\ntrusted_hash = "theirs"\n')
    assert not changed(run("connect", "codex", "--json"))
    run("disconnect", "codex")
    assert tomllib.loads(config.read_text()) == {"hooks": {"state": {f"{hooks}:stop:1:0": {"trusted_hash": "theirs"}}}}


def test_a_link_and_a_mode_are_kept(run, save, instance):
    target, link = save("dotfiles/claude.json", SERVERS), instance.root / ".claude.json"
    target.chmod(0o640)
    link.symlink_to(target)
    run("connect", "claude")
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)
    assert set(json.loads(target.read_text())["mcpServers"]) == {"mine", "memory_talk"}


@pytest.mark.parametrize("text", ["{", "[]", '{"mcpServers": 3}', '{"mcpServers": {"memory_talk": {"url": "x"}}}'])
def test_a_file_that_cannot_take_ours_is_refused_with_nothing_half_done(run, save, text):
    files = [save(".claude/settings.json", HOOKS), save(".claude.json", text)]
    result = run("connect", "claude")
    assert (result.exit_code, str(files[1]) in result.stderr) == (1, True)
    assert contents(files) == [HOOKS.encode(), text.encode()]


def test_a_failed_write_undoes_the_one_before(run, save, instance):
    settings = save(".claude/settings.json", HOOKS)
    (instance.root / ".claude.json").symlink_to(instance.root / "missing" / ("long" * 100))
    assert ("Cannot write" in run("connect", "claude").stderr, settings.read_text()) == (True, HOOKS)


def test_a_remote_server_gets_mcp_alone_until_one_signs_in(run, instance):
    result = run("connect", "claude", "--server", "http://127.0.0.1:9", "--user", "alice")
    assert "login NAME" in result.stderr
    assert "hooks" not in (instance.root / ".claude/settings.json").read_text()
    assert json.loads((instance.root / ".claude.json").read_text())["mcpServers"]["memory_talk"]["env"] == {
        "MEMORY_TALK_HOME": str(instance.home),
        "MEMORY_TALK_SERVER": "http://127.0.0.1:9",
        "MEMORY_TALK_USER": "alice",
    }


def test_an_unknown_program_is_refused_with_the_known_ones(run):
    result = run("connect", "vim")
    assert (result.exit_code, "claude-desktop" in result.stderr) == (1, True)


KEYS = st.text('a,:"完', max_size=2)
VALUES = st.recursive(
    st.none() | st.integers() | KEYS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=4
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=3)


@given(OBJECTS, OBJECTS, st.sampled_from([None, 0, 2, "\t"]))
def test_json_holds_the_new_data_and_an_addition_leaves_no_trace(old, new, indent):
    text = json.dumps(old, indent=indent)
    assert json.loads(JSON.rewrite(text, new)) == new
    assert JSON.rewrite(JSON.rewrite(text, old | {"ours": new}), old) == text


@given(OBJECTS, OBJECTS, st.data())
def test_every_comment_outlives_any_change_of_the_data(old, new, data):
    tokens, comments = list(json.JSONEncoder(indent=1).iterencode(old)), []
    for place in sorted(data.draw(st.lists(st.integers(0, len(tokens)), max_size=4)), reverse=True):
        comments.append(data.draw(st.sampled_from(['// {}, "]\n', "/* {}, // */"])).format(len(comments)))
        tokens.insert(place, comments[-1])
    text = "".join(tokens)
    if old and data.draw(st.booleans()):
        text = ",}".join(text.rsplit("}", 1))
    rewritten = JSONC.rewrite(text, new)
    assert JSONC.parse(rewritten) == new
    assert [rewritten.count(comment) for comment in comments] == [1] * len(comments)


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [("claude", ".claude/settings.json", "{} // Mine."), ("qwen", ".qwen/settings.json", '{"a": 1,}')],
)
def test_a_file_that_the_agent_itself_cannot_read_is_refused(run, save, agent, name, text):
    file = save(name, text)
    assert (run("connect", agent).exit_code, file.read_text()) == (1, text)


@pytest.mark.parametrize(
    ("texts", "counting"),
    [
        ({"opencode.jsonc": "{}\n"}, "opencode.jsonc"),
        ({"opencode.json": '{"plugin": ["a"]}', "opencode.jsonc": '{"plugin": ["b"]}'}, "opencode.jsonc"),
        ({"opencode.json": '{"plugin": ["a"]}', "opencode.jsonc": '{"plugin": []}'}, "opencode.jsonc"),
        ({"opencode.json": '{"plugin": ["a"]}', "opencode.jsonc": '{"model": "m"}'}, "opencode.json"),
        ({"config.json": '{"plugin": ["a"]}', "opencode.json": '{"model": "m"}'}, "config.json"),
    ],
)
def test_opencodes_plugin_joins_the_list_that_counts(run, save, texts, counting):
    files = [save(f".config/opencode/{name}", text) for name, text in texts.items()]
    assert changed(run("connect", "opencode", "--json"))
    assert [file.name for file in files if "plugin.js" in file.read_text()] == [counting]
    assert not changed(run("connect", "opencode", "--json"))
    run("disconnect", "opencode")
    assert {file.name: file.read_text() for file in files[0].parent.iterdir()} == texts
