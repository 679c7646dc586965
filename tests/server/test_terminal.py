import json
import re
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support import wait_until

WHEEL_UP = "\x1b[<64;5;5M"


class Viewer:
    def __init__(self, connection):
        self.connection, self.seen = connection, b""

    def type(self, text):
        self.connection.send(text.encode())

    def say(self, **control):
        self.connection.send(json.dumps(control))

    def sees(self, text):
        while text.encode() not in self.seen:
            self.seen += (output := self.connection.recv(timeout=30))
            self.say(type="shown", bytes=len(output))

    def closing(self):
        with suppress(ConnectionClosed):
            while True:
                self.seen += self.connection.recv(timeout=30)
        return self.connection.close_code, self.connection.close_reason


class Desk:
    """A work with one shell."""

    def __init__(self, instance, stack):
        self.instance, self.client, self._stack = instance, instance.client(), stack
        self.key = self.client.auth.create_key()
        self.work = self.client.works.create("Watch the build").id
        self.shell = self.open("bash://")

    def open(self, uri):
        return self.client.worklets.attach(self.work, uri).id

    def view(self, worklet=None, *, token=..., host=None, query="", **options):
        token, address = self.key.token if token is ... else token, self.instance.url.removeprefix("http://")
        url = f"ws://{host or address}/api/works/{self.work}/worklets/{worklet or self.shell}/terminal?{query}"
        ours = self._stack.enter_context(socket.create_connection(tuple(address.split(":"))))
        protocols = ["terminal", f"bearer.{token}"] if token else ["terminal"]
        return Viewer(self._stack.enter_context(connect(url, sock=ours, subprotocols=protocols, **options)))

    def viewing(self, **options):
        viewer = self.view(**options)
        viewer.sees("\x1b[?1049h")  # tmux has taken the terminal over.
        return viewer

    def screen(self, worklet=None):
        return self.client.worklets.screen(self.work, worklet or self.shell).text

    def ask(self, question):
        return self.instance.tmux("display-message", "-p", "-t", f"={self.shell}:", f"#{{{question}}}").strip()


@pytest.fixture
def desk_at():
    with ExitStack() as stack:
        yield lambda instance: Desk(instance, stack)


@pytest.fixture
def desk(shared, desk_at):
    return desk_at(shared)


def test_two_viewers_share_a_shell_in_utf8_whatever_the_servers_locale(make_instance, desk_at):
    desk = desk_at(make_instance(LANG="C", LC_ALL="C", TMUX="/outer,1,0").start())
    desk.instance.program("parrot", "echo ready; exec sed 's/^/heard:/'")
    parrot = desk.open("parrot://")
    first, second = desk.viewing(worklet=parrot), desk.viewing(worklet=parrot)
    first.type("你好\r")
    second.sees("heard:你好")
    second.type("again\r")
    first.sees("heard:again")


def test_the_program_gets_the_viewers_size(desk):
    viewer = desk.viewing(query="columns=91&rows=31")
    wait_until(lambda: desk.ask("pane_width") == "91")
    viewer.say(type="resize", columns=70, rows=20)
    wait_until(lambda: (desk.ask("pane_width"), desk.ask("pane_height")) == ("70", "20"))


def test_the_wheel_reaches_earlier_output_and_both_typing_and_send_leave_it(desk):
    desk.client.worklets.send(desk.work, desk.shell, "echo first-$((1+1)); seq 100")
    wait_until(lambda: "\n100\n" in desk.screen())
    viewer = desk.viewing()
    viewer.type(WHEEL_UP * 40)
    viewer.sees("first-2")
    viewer.say(type="bottom")
    viewer.type("echo typed-$((2+2))\r")
    viewer.sees("typed-4")
    viewer.say(type="bottom")  # Harmless when it is there already.
    viewer.type(WHEEL_UP * 2)
    wait_until(lambda: desk.ask("pane_in_mode") == "1")
    desk.client.worklets.send(desk.work, desk.shell, "echo sent-$((3+3))")
    viewer.sees("sent-6")
    assert "9000" not in desk.screen()


def test_ctrl_b_and_a_long_paste_reach_the_program_whole(desk):
    received = desk.instance.root / "received"
    text = "\x02)" + "一行 of text\r" * 5000
    desk.instance.program("sink", f"stty raw -echo; echo ready; exec cat > {received}")
    viewer = desk.viewing(worklet=desk.open("sink://"))
    viewer.sees("ready")
    viewer.type(text)
    wait_until(lambda: received.exists() and received.stat().st_size >= len(text.encode()))
    assert received.read_bytes() == text.encode()


def test_a_viewer_that_falls_behind_is_sent_no_more_until_it_catches_up(desk):
    slow = desk.view(query="columns=200&rows=100", max_queue=None)
    desk.client.worklets.send(desk.work, desk.shell, "base64 /dev/urandom")
    while len(slow.seen) <= 256 * 1024:
        slow.seen += slow.connection.recv(timeout=30)
    quick = desk.viewing()
    quick.type("\x03")
    wait_until(lambda: desk.ask("pane_current_command") == "bash")
    quick.type("echo calm-$((1+1))\r")
    quick.sees("calm-2")
    with pytest.raises(TimeoutError):
        slow.connection.recv(timeout=0)
    slow.say(type="shown", bytes=len(slow.seen))
    slow.sees("calm-2")


def test_the_socket_ends_with_its_worklet_and_never_shows_another(desk):
    others = [desk.open("bash://") for _ in range(9)]
    assert others[-1] == f"{desk.shell}0"
    desk.client.worklets.send(desk.work, others[-1], "echo not-for-you")
    desk.instance.tmux("set-option", "-g", "detach-on-destroy", "off")
    viewer = desk.viewing()
    viewer.type("exit\r")
    assert viewer.closing() == (4000, "gone")
    assert b"not-for-you" not in viewer.seen
    assert desk.view().closing() == (4000, "gone")


def test_what_has_no_terminal_and_what_is_no_message_are_refused_by_name(desk):
    assert desk.view("w99").closing() == (4000, "not_found")
    assert desk.view(desk.open("https://example.invalid")).closing() == (4000, "conflict")
    for text in ("ls", '{"type": "resize", "columns": 0, "rows": 99999}'):
        viewer = desk.viewing()
        viewer.connection.send(text)
        assert viewer.closing() == (4000, "invalid")
    with pytest.raises(InvalidStatus, match="403"):
        desk.view(query="columns=0")


def test_strangers_other_sites_and_tools_are_refused(desk):
    tool = desk.client.auth.create_key(tool="editor").token
    for options in (
        {"token": None},
        {"token": "wrong"},
        {"token": tool},
        {"origin": "https://other.test"},
        {"origin": "null"},
        {"host": "other.test"},
    ):
        with pytest.raises(InvalidStatus, match="403"):
            desk.view(**options)
    assert desk.viewing(origin=desk.instance.url).connection.subprotocol == "terminal"


@pytest.mark.slow
def test_revoking_the_token_closes_the_socket(desk):
    viewer = desk.viewing()
    desk.client.auth.revoke_key(desk.key.id)
    assert viewer.closing() == (4000, "unauthorized")


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs /proc")
def test_viewers_that_leave_or_vanish_leave_no_process_and_no_terminal(desk):
    viewers = [desk.viewing() for _ in range(4)]
    clients = desk.instance.tmux("list-clients", "-t", f"={desk.shell}", "-F", "#{client_pid}").split()
    assert len(clients) == 4

    def terminals():
        descriptors = Path(f"/proc/{desk.instance.settings.home.server().pid}/fd").iterdir()
        with suppress(FileNotFoundError):
            return [target for each in descriptors if re.search("ptmx|pts", target := str(each.readlink()))]

    viewers[0].connection.close()
    for viewer in viewers[1:]:
        viewer.connection.socket.shutdown(socket.SHUT_RDWR)
    wait_until(lambda: terminals() == [] and not any(Path(f"/proc/{pid}").exists() for pid in clients))


@pytest.mark.slow
def test_a_server_that_stops_or_dies_lets_its_viewers_go_and_the_shell_lives(server, desk_at):
    desk = desk_at(server)
    viewer = desk.viewing()
    server.cli("server", "stop")
    assert viewer.closing()[0] == 1012
    assert "Traceback" not in server.settings.home.log.read_text()
    server.start()
    desk.viewing()
    server.kill()
    wait_until(lambda: desk.ask("session_attached") == "0")
