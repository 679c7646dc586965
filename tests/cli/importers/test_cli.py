import json
from pathlib import Path

import pytest

TRANSCRIPTS = Path(__file__).parents[2] / "works/trace/samples"


def test_each_kind_from_the_command_line(server, samples):
    first = server.run("import", "ChatGPT", samples / "chatgpt")
    assert first.stdout == "3 imported, 0 already here, 0 left out.\n"
    assert "3 imported" in first.stderr
    assert (
        server.json("import", "claude_code", MEMORY_TALK_CLAUDE_PROJECTS=str(TRANSCRIPTS / "claude"))["imported"] == 1
    )
    assert "round" in [hit.kind for hit in server.client().search("cart total").hits]

    (server.root / "AGENTS.md").write_text("Be brief.")
    assert "'team'" in server.cli("import", "md", "AGENTS.md", "--into", "team")
    (server.root / "AGENTS.md").write_text("Be thorough.")
    changed = server.run("import", "markdown", "AGENTS.md", "--into", "team", "--json")
    assert (changed.returncode, json.loads(changed.stdout)["problems"][0]["record"]) == (1, "team/AGENTS.md")
    assert server.client().metas.read("origin", "team/AGENTS.md").content == "Be brief."


@pytest.mark.slow
def test_a_remote_server_takes_chats_and_transcripts(server, make_instance, samples):
    token = server.json("key", "create")["token"]
    laptop, remote = make_instance(), ("--server", server.url, "--token", token)
    assert laptop.json("import", "claude.ai", samples / "claude-ai", *remote)["imported"] == 7
    sent = laptop.json("import", "codex", TRANSCRIPTS / "codex", *remote)["imported"]
    assert sent == make_instance().start().json("import", "codex", TRANSCRIPTS / "codex")["imported"] > 0


def test_mistakes_are_named_before_a_server_is_needed(instance, samples):
    for arguments, code, words in [
        (["claude", "x"], 2, "claude-ai for the data export"),
        (["aider"], 2, "copilot, opencode, qwen"),
        (["chatgpt", "missing.zip"], 1, "There is no missing.zip"),
        (["claude-ai", samples / "chatgpt"], 1, "import chatgpt"),
    ]:
        result = instance.run("import", *arguments)
        assert (result.returncode, words in result.stderr) == (code, True), result.stderr


def test_an_import_fails_when_no_record_could_be_read(server):
    (server.root / "bad.json").write_text('{"memories": [{"content": "No type"}, 3]}')
    (server.root / "none.json").write_text('{"memories": []}')
    (server.root / "chats.json").write_text('[{"id": "c", "title": "Empty", "mapping": {}}]')
    for command in (["import", "omp"], ["memory", "import"]):
        assert [server.run(*command, file).returncode for file in ("bad.json", "none.json")] == [1, 0]
    assert server.run("import", "chatgpt", "chats.json").returncode == 1
