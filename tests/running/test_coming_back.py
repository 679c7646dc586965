"""A connected agent's hook starts the server again, or tells the person why it stays down."""

import json
import os
import signal
import socket
import subprocess
import sys
import tarfile
from dataclasses import replace

import psutil
import pytest

from memorytalk.base.notice import copy_choice
from memorytalk.base.server_start.last_start import LAST_START, REVIVALS
from memorytalk.hook import hook_command
from tests.support import all_at_once, wait_until

DECISION = "Retry a failed payment twice, then page."
API_KEY = "sk-ant-made-up-0123456789"


def hook(instance, event="SessionStart", session="s1", agent="claude", *, connected=True, **options):
    """Return what the hook prints. Its environment has none of the server's settings."""
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(instance.root)}
    payload |= {"prompt": "How often do we retry a failed payment?"} if event == "UserPromptSubmit" else {}
    command = hook_command(str(instance.home), agent, connected=connected)
    options = {"env": {}, "capture_output": True, "text": True, "timeout": 60, **options}
    return subprocess.run(command, shell=True, input=json.dumps(payload), **options).stdout


def line(output):
    return json.loads(output)["systemMessage"]


def attempts(instance):
    return json.loads((instance.home / REVIVALS).read_text())["times"]


def process_of(instance):
    return psutil.Process(instance.client().info().pid)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["crash", "reboot"])
def test_ten_agents_start_one_server_and_each_is_briefed_by_its_first_prompt(server, how):
    server.client().metas.write("card", "Payment retries", body=DECISION)
    url = server.url
    process_of(server).send_signal(how)
    wait_until(lambda: not server.settings.home.in_use(), "the server to end")
    told = all_at_once(10, lambda n: hook(server, session=f"s{n}") + hook(server, "UserPromptSubmit", f"s{n}"))
    assert [DECISION in each for each in told] == [True] * 10
    assert (server.client().info().url, len(attempts(server))) == (url, 1)


@pytest.mark.slow
def test_it_has_its_own_settings_and_nothing_of_the_agent(instance):
    own = {"MEMORY_TALK_RECALL_TOKENS": "77", "ANTHROPIC_API_KEY": API_KEY, "JAVA_HOME": "/opt/java"}
    unkept = {"AWS_SECRET_ACCESS_KEY": "another's", "SHOP": "postgres://a:hunter22@db/shop", "MEMORY_TALK_TOKEN": "t"}
    instance.cli("server", "start", "--port", "0", MEMORY_TALK_WORKS_DB="w.db", CLAUDECODE="1", **own, **unkept)
    work = instance.client().works.create("Kept in a file with a relative name").id
    instance.kill()
    (folder := instance.root / "agent").mkdir()
    agents = {"CLAUDECODE": "1", "MEMORY_TALK_RECALL_TOKENS": "99", "ITS_OWN": "x"}
    with (folder / "open").open("w") as file:
        hook(instance, env=agents, cwd=folder, pass_fds=[file.fileno()], start_new_session=True)

    revived = process_of(instance)
    assert own.items() <= revived.environ().items()
    assert not {"CLAUDECODE", "ITS_OWN", *unkept} & set(revived.environ())
    assert instance.client().works.get(work).id == work
    assert (revived.cwd(), os.getsid(revived.pid)) == ("/", revived.pid)
    assert str(folder / "open") not in [each.path for each in revived.open_files()]
    assert psutil.Process() not in revived.parents()

    assert (instance.home / LAST_START).stat().st_mode & 0o777 == 0o600
    instance.cli("backup", backup := instance.root / "backup.tar")
    with tarfile.open(backup) as archive:
        assert not any(API_KEY.encode() in archive.extractfile(each).read() for each in archive if each.isfile())
    instance.cli("server", "stop")
    assert API_KEY not in (instance.home / LAST_START).read_text()


@pytest.mark.slow
def test_a_tools_hook_starts_it_without_waiting_or_warning(server):
    server.kill()
    assert hook(server, "PostToolUse") == ""
    wait_until(server.settings.home.in_use, "the server to start", timeout=60)


@pytest.mark.slow
def test_the_bridge_gets_its_tools_before_any_hook_has_run(server):
    server.kill()
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    answer = json.loads(server.cli("mcp", stdin=json.dumps(request) + "\n"))
    assert "remember" in [tool["name"] for tool in answer["result"]["tools"]]


@pytest.mark.slow
def test_run_starts_it_before_the_agent(server):
    server.kill()
    server.program("claude", "memory.talk server status")
    assert "is running" in server.cli("run", "--", "claude")


@pytest.mark.slow
def test_a_server_that_a_person_stopped_stays_down_and_each_session_is_told_once(server):
    server.kill()
    assert "cannot be reached" in line(hook(server, session="a worklet's", connected=False))
    server.cli("server", "stop")
    assert "was stopped. Run `memory.talk server start`" in line(hook(server))
    assert hook(server, "UserPromptSubmit") + hook(server, "Stop") == ""
    assert hook(server, agent="kimi") + hook(server, agent="qwen") == ""
    assert "was stopped" in line(hook(server, "Stop", agent="qwen"))
    assert "was stopped" in json.loads(hook(server, agent="copilot"))["message"]
    copy_choice(str(server.home), "admin", notices=False)
    assert hook(server, session="s2") == ""
    assert not server.settings.home.in_use()

    server.start().kill()
    hook(server)
    assert server.settings.home.in_use()


@pytest.mark.slow
def test_a_service_managers_server_is_left_to_it(server):
    server.kill()
    command = [sys.executable, "-m", "memorytalk", "server", "daemon", "--port", "0"]
    with subprocess.Popen(command, env=server.env, stderr=subprocess.PIPE, text=True) as daemon:
        started = daemon.stderr.readline()
        daemon.kill()
    assert "Serving" in started
    assert "service manager" in line(hook(server))
    assert not server.settings.home.in_use()


@pytest.mark.slow
def test_a_server_that_cannot_start_says_why_and_is_tried_again_only_by_a_later_session(server):
    port = server.settings.home.server().port
    server.kill()
    with socket.create_server(("127.0.0.1", port)):
        assert f"Cannot listen on port {port}" in line(hook(server))
    assert f"Cannot listen on port {port}" in line(hook(server, session="s2"))
    assert len(attempts(server)) == 1

    failed = json.loads((server.home / REVIVALS).read_text())
    (server.home / REVIVALS).write_text(json.dumps(failed | {"times": [failed["times"][0] - 3600]}))
    hook(server, "UserPromptSubmit")
    assert not server.settings.home.in_use()
    hook(server, session="s3")
    assert server.client().info().url.endswith(f":{port}")

    server.kill()
    (server.home / REVIVALS).write_text(json.dumps({"times": attempts(server) * 10}))
    assert "keeps failing" in line(hook(server, session="s4"))


@pytest.mark.slow
def test_a_moved_home_or_a_damaged_record_starts_nothing(server):
    server.kill()
    server.home = server.home.rename(server.root / "moved")
    server.env["MEMORY_TALK_HOME"] = str(server.home)
    assert "The server is down" in line(hook(server))
    (server.home / LAST_START).write_text("[1")
    assert "The server is down" in line(hook(server, session="s2"))
    assert not server.settings.home.in_use()


@pytest.mark.slow
def test_a_command_that_meets_an_older_server_says_to_restart_it(server):
    assert server.run("work", "list").stderr == ""
    home = server.settings.home
    home.record_server(replace(home.server(), version="0.3.10"))
    listed = server.run("--json", "work", "list")
    assert (json.loads(listed.stdout), listed.stderr.count("server restart")) == ([], 1)
    assert "still runs 0.3.10" in json.loads(server.run("--json", "work", "show", "none").stderr)["hint"]
    # Earlier releases recorded no version.
    (server.home / "server.json").write_text(json.dumps({"pid": home.server().pid, "host": "127.0.0.1", "port": 1}))
    assert server.run("server", "status").stderr.count("still runs 0.1.0") == 1
    assert server.run("server", "restart", "--port", "0").stderr == ""
