import json
import os
import signal
import subprocess
import sys

import pytest

from memorytalk.base.home import ServerRecord
from memorytalk.errors import UnusableHome
from tests.support import all_at_once, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def bystander():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process


def contents(folder):
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in [folder, *folder.rglob("*")]}


def test_a_server_starts_reports_logs_and_stops(server):
    status = server.json("server", "status", MEMORY_TALK_TOKEN="another server's")
    assert (status["running"], status["url"]) == (True, server.url)
    assert server.json("server", "start", "--port", "0")["pid"] == status["pid"]
    assert server.home.stat().st_mode & 0o777 == 0o700
    assert [server.json("server", "stop")["stopped"] for _ in range(2)] == [True, False]
    assert server.run("server", "status").returncode == 3
    log = server.cli("server", "logs")
    assert f"on {server.url}" in log
    assert "Traceback" not in log


def test_the_daemon_stays_in_the_foreground_and_ends_cleanly(instance):
    command = [sys.executable, "-m", "memorytalk", "server", "daemon", "--port", "0"]
    with subprocess.Popen(command, env=instance.env, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            assert "Serving" in daemon.stderr.readline()
            assert instance.client().info().pid == daemon.pid
            second = instance.run("server", "daemon", "--port", "0")
            assert (second.returncode, "already runs" in second.stderr) == (1, True)
        finally:
            daemon.send_signal(signal.SIGTERM)
        assert daemon.wait(30) == 0


def test_ten_cold_starts_make_one_server(instance):
    started = all_at_once(10, lambda _: instance.json("server", "start", "--port", "0"))
    assert {each["pid"] for each in started} == {instance.client().info().pid}


def test_a_second_home_on_a_taken_port_says_so_and_never_talks_to_the_first(server, make_instance):
    second, first = make_instance(), server.settings.home.server()
    refused = second.run("server", "start", "--port", first.port)
    assert (refused.returncode, f"port {first.port}" in refused.stderr, "--port" in refused.stderr) == (1, True, True)
    second.settings.home.record_server(first)
    assert second.run("work", "create", "--goal", "Astray").returncode == 3
    assert not second.json("server", "stop")["stopped"]
    assert server.client().works.forest() == []
    assert second.settings.tmux_socket != server.settings.tmux_socket


def test_a_stale_pid_is_never_signalled_even_while_something_else_holds_the_home(instance, bystander):
    instance.settings.home.record_server(ServerRecord(bystander.pid, "127.0.0.1", 0))
    assert not instance.json("server", "stop")["stopped"]
    with instance.settings.home.locked():
        assert "not its server" in instance.run("server", "stop").stderr
    assert bystander.poll() is None


def test_a_server_that_hangs_is_still_known_as_the_homes_own(server):
    home = server.settings.home
    os.kill(home.server().pid, signal.SIGSTOP)
    assert home.is_served()
    server.kill()
    assert wait_until(lambda: not home.is_served())


def test_a_home_with_a_long_and_odd_path_runs_worklets(instance):
    instance.home = instance.root / ("long " * 30) / "配置 #{x} 100% it's; $HOME"
    instance.env["MEMORY_TALK_HOME"] = str(instance.home)
    api = instance.start().client()
    work = api.works.create("Far down").id
    api.worklets.attach(work, "cat://")
    api.worklets.send(work, "w1", "hello", submit=False)
    assert wait_until(lambda: api.worklets.screen(work, "w1").text) == "hello"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"thesis.txt": "Mine"}, "thesis.txt"),
        ({"jwt.key": "k", "metas/metas.json": "{}"}, "memorytalk 5.2"),
        ({"home.json": json.dumps({"version": 99, "store": "fs"})}, "newer"),
        ({"home.json": json.dumps({"version": 99})}, "newer"),
        ({"home.json": "[]"}, "damaged"),
    ],
)
def test_a_home_that_is_not_ours_is_refused_untouched(instance, files, cause):
    for name, text in files.items():
        (instance.home / name).parent.mkdir(parents=True, exist_ok=True)
        (instance.home / name).write_text(text)
    before = contents(instance.home)
    refused = instance.run("server", "start", "--port", "0")
    assert (refused.returncode, cause in refused.stderr, "hint:" in refused.stderr) == (1, True, True)
    assert contents(instance.home) == before


def test_a_home_keeps_to_the_store_that_it_began_with(instance):
    home = instance.settings.home
    with home.locked():
        assert [home.claim("sqlite"), home.claim(None)] == ["sqlite", "sqlite"]
        with pytest.raises(UnusableHome, match="MEMORY_TALK_STORE"):
            home.claim("fs")
