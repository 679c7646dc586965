"""`connect` and `disconnect` with no argument, run as a person would: with a real server, and on a real terminal."""

import json
import os
import pty
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from memorytalk.agents import known_agents
from tests.support import git, make_repository

RECORD = "# 7. Retry payments twice\n\n## Status\n\nAccepted\n\n## Decision\n\nWe retry a failed payment twice.\n"


@pytest.fixture
def shop(instance):
    shop = make_repository(instance.root / "shop")
    (shop / "docs/adr").mkdir(parents=True)
    (shop / "docs/adr/0007-retry-payments-twice.md").write_text(RECORD)
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add a record")
    return shop


def install(instance, *agents):
    for agent in agents:
        instance.program(agent, "true")


def save_conversation(save, shop):
    line = {"type": "user", "timestamp": "2026-03-02T09:00:00Z", "cwd": str(shop), "sessionId": "s1"}
    save(".claude/projects/shop/s1.jsonl", json.dumps(line | {"message": {"content": "Use pnpm here"}}) + "\n")


def on_a_terminal(instance, folder, *answers):
    """Run `connect` with these answers typed ahead, and return the questions and the summary."""
    ours, theirs = pty.openpty()
    os.write(ours, "".join(f"{answer}\n" for answer in answers).encode() + b"\x04")  # Any further question aborts it.
    command = [sys.executable, "-m", "memorytalk", "connect"]
    with subprocess.Popen(command, env=instance.env, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


def test_from_an_empty_home_and_back(instance, shop):
    install(instance, *known_agents())
    before = set(instance.root.iterdir())
    shown = instance.cli("connect", cwd=shop / "docs")
    assert f"started at {instance.url}" in shown and "(1 decision record)" in shown
    assert shown.endswith("memory.talk disconnect\n") and shown.count("connected, in ~/") == len(known_agents())
    assert "retry a failed payment twice" in instance.cli("recall", "retry a failed payment", cwd=shop)

    again = instance.json("connect", cwd=shop)
    assert [(each["connected"], each["changed"]) for each in again["agents"]] == [(True, [])] * len(known_agents())
    assert not again["started_server"]

    instance.cli("connect", "cursor")
    assert "cursor" in instance.cli("disconnect")
    assert set(instance.root.iterdir()) - before == {instance.home, instance.root / ".cursor"}
    assert not instance.settings.home.in_use()
    assert instance.cli("disconnect") == "Nothing was connected.\n"


def test_without_a_terminal_nothing_is_imported_or_shared(server, save, shop):
    install(server, "claude")
    save_conversation(save, shop)
    server.cli("connect", cwd=shop, stdin="y\ny\ny\n")
    project = server.json("project", "show", "shop")
    assert (project["private_conversations"], project["conversations"], project["share_instructions"]) == (0, 0, False)
    assert "left running" in server.cli("disconnect")
    assert server.settings.home.in_use()


@pytest.mark.slow
def test_on_a_terminal_it_asks_and_does_only_what_was_agreed(instance, save, shop):
    install(instance, "claude", "codex")
    save_conversation(save, shop)
    instance.start().kill()  # This gives the home its own port. Another test may take the default one at any time.
    assert "left as it was" in on_a_terminal(instance, shop, "n")
    assert not (instance.root / ".claude.json").exists()
    on_a_terminal(instance, shop, "y", "n", "")
    assert (instance.root / ".claude.json").exists()
    assert not instance.json("project", "show", "shop")["share_instructions"]
    assert "1 imported" in on_a_terminal(instance, shop, "y", "y")
    assert instance.json("project", "show", "shop")["share_instructions"]
    assert "?" not in on_a_terminal(instance, shop)

    instance.kill()
    assert "private again in shop" in instance.cli("disconnect")
    assert not instance.settings.home.in_use()
    assert not instance.start().json("project", "show", "shop")["share_instructions"]


@pytest.mark.slow
def test_outside_a_repository_with_no_agent_and_the_usual_port_taken(instance):
    with socket.socket() as other_program:
        with suppress(OSError):  # It may be taken already.
            other_program.bind(("127.0.0.1", 8000))
            other_program.listen()
        shown = instance.cli("connect")
    assert "none found on PATH" in shown and "none here" in shown
    assert instance.client().projects() == []


def test_unreadable_settings_hold_up_only_their_own_agent(server, save, shop):
    install(server, "claude", "codex")
    broken = save(".claude.json", "{")
    for command, is_connected in (("connect", True), ("disconnect", False)):
        result = server.run(command, cwd=shop)
        assert (result.returncode, str(broken) in result.stdout, broken.read_text()) == (1, True, "{")
        assert (server.root / ".codex/hooks.json").exists() == is_connected
    assert server.json("project", "show", "shop")["records"] == 1


def test_a_file_that_was_written_to_since_stays(server):
    install(server, "claude")
    server.cli("connect")
    file = server.root / ".claude.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"theme": "dark"}))
    server.cli("disconnect")
    assert json.loads(file.read_text()) == {"theme": "dark"}


def test_a_remote_server_needs_a_sign_in_first(instance):
    install(instance, "claude")
    result = instance.run("connect", "--server", "http://127.0.0.1:9")
    assert (result.returncode, "login NAME" in result.stderr) == (1, True)
    assert [each.name for each in instance.root.iterdir()] == ["bin"]


@pytest.mark.slow
def test_a_server_that_went_down_comes_back_with_its_address_and_settings(instance):
    workspace = instance.root / "elsewhere"
    instance.cli("server", "start", "--port", "0", MEMORY_TALK_WORKSPACE=str(workspace))
    url = instance.url
    instance.kill()
    assert instance.json("connect")["server"] == url
    assert instance.client().info().workspace == str(workspace)
