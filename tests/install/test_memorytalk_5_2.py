"""The command line of `memorytalk` 5.2, another project, as a client of our server."""

import json
import subprocess

import pytest

from tests.support import wait_until


@pytest.mark.installs
def test_its_cli_signs_in_and_uses_our_server(server, programs_5_2, tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "MEMORY_TALK_SERVER": server.url}

    def theirs(*arguments):
        command = [programs_5_2 / "memory.talk", *arguments]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, (arguments, result.stdout, result.stderr)
        return result.stdout

    server.cli("setup", "--password", "correct horse")
    theirs("login", "--password", "correct horse")
    theirs("user", "add", "bob", "--password", "battery staple")
    theirs("login", "bob", "--password", "battery staple")
    theirs("user", "set", "bob", "--display-name", "鲍勃")
    for command in (["whoami"], ["list"], ["show", "bob"]):
        assert "鲍勃" in theirs("user", *command)

    work = json.loads(theirs("--json", "work", "create", "--goal", "调整重试"))["id"]
    theirs("work", "create", "--goal", "A part", "--parent", work)
    assert "A part" in theirs("work", "list")
    assert "调整重试" in theirs("work", "show", work)
    assert "created: A part" in theirs("work", "inbox", work)
    assert "bob" in theirs("work", "touch", work) + theirs("work", "users", work)
    theirs("work", "leave", work)
    theirs("work", "manager", work, "--unset")
    assert "bash" in theirs("work", "servers")

    worklet = f"{work}-w1"
    assert worklet in theirs("work", "attach", work, f"bash://{tmp_path}")
    assert worklet in theirs("work", "worklets", work)
    theirs("work", "send", work, worklet, "echo $((6 * 7))nd")
    theirs("work", "key", work, worklet, "Enter")
    wait_until(lambda: "42nd" in server.client().worklets.screen(work, worklet).text)
    theirs("work", "detach", work, worklet)
    assert server.client().worklets.all(work) == []

    theirs("meta", "write", "card", "shop/重试", "--put", "readme.md=Retry twice", "--reason", "Agreed")
    theirs("meta", "edit", "card", "shop/重试", "--put", "readme.md=---\ncontext: shop\n---\nRetry thrice")
    theirs("meta", "write", "issue", "shop/how often", "--put", "readme.md=Why", "--put", "positions/Twice.md=Because")
    theirs("meta", "write", "origin", "shop/notes.md", "--content", "Verbatim")
    assert "Retry thrice" in theirs("meta", "read", "card", "shop/重试")
    assert "Verbatim" in theirs("meta", "read", "origin", "shop/notes.md")
    assert "[card] write" in theirs("meta", "log", "card", "shop/重试")
    assert "issue" in theirs("meta", "layers")
    for command in (["meta", "tree", "shop", "--candidate", "x.card"], ["meta", "tree", "-r"], ["meta", "recent"]):
        assert "重试" in theirs(*command)
    assert "shop/重试" in theirs("search", "thrice")
    theirs("meta", "rm", "card", "shop/重试")
    theirs("work", "set", work, "--status", "archived")
    assert server.client().works.get(work).status == "archived"
    theirs("logout")
    assert [key["user"] for key in server.json("key", "list")] == ["admin", "admin"]
