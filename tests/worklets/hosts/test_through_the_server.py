import json
import socket
import subprocess
from contextlib import ExitStack
from http.client import HTTPConnection

from memorytalk.hook import socket_path
from tests.server.test_terminal import Desk
from tests.support import make_repository, wait_until

FACT = "Payments are retried twice."


def test_an_agent_is_briefed_and_captured_through_an_outage_and_a_restart(instance, box):
    make_repository(box.disk / "shop", "git@example.invalid:team/shop")
    api = instance.start().client()
    assert "claude" in instance.cli("host", "add", "box", box.address["destination"], "-F", box.config)
    api.metas.write("card", "shop/payment retries", body=FACT)
    work = api.works.create("Tune the payment retries").id
    instance.cli("work", "attach", work, "claude://~/shop", "--host", "box", "--prompt", "One")

    def said():
        return [each.text for each in api.worklets.rounds(work, "w1")]

    [agent] = api.worklets.wait(work, seconds=50).worklets
    assert (agent.state, said()) == ("idle", ["One", "Answer to: One"])
    assert [item.path for receipt in api.worklets.receipts(work) for item in receipt.items] == ["shop/payment retries"]

    box.cable.cut()
    wait_until(lambda: api.worklets.get(work, "w1").state == "unreachable")
    assert not api.hosts.all()[0].reachable
    box.tmux(agent.handle.socket, "send-keys", "-t", f"={agent.id}:", "Two", "Enter")
    wait_until(lambda: list(box.disk.glob(".memory.talk-outpost/*/missed-hooks/*-Stop.json")))
    instance.kill()
    box.cable.restore()
    api = instance.start().client()
    wait_until(lambda: said()[2:] == ["Two", "Answer to: Two"], said)
    wait_until(lambda: api.worklets.get(work, "w1").state == "idle")
    assert not list(box.disk.glob(".memory.talk-outpost/*/missed-hooks/*"))
    assert api.worklets.send(work, "w1", "Three").confirmed
    api.worklets.wait(work, seconds=50)

    box.tmux(agent.handle.socket, "kill-server")
    wait_until(lambda: not list(instance.home.glob("hosts/box/work_*")), "the unmasked copy to go")
    api.worklets.resume(work, "w1")
    assert api.worklets.send(work, "w1", "Four").confirmed
    api.worklets.wait(work, seconds=50)
    assert said()[::2] == ["One", "Two", "Three", "Four"]


def test_the_last_rounds_arrive_although_the_work_was_archived_during_an_outage(instance, box):
    make_repository(box.disk / "shop", "git@example.invalid:team/shop")
    api = instance.start().client()
    api.hosts.add(**box.address)
    work = api.works.create("Tune the payment retries").id
    instance.cli("work", "attach", work, "claude://~/shop", "--host", "box", "--prompt", "One")
    [agent] = api.worklets.wait(work, seconds=50).worklets

    box.cable.cut()
    wait_until(lambda: not api.hosts.all()[0].reachable)
    box.tmux(agent.handle.socket, "send-keys", "-t", f"={agent.id}:", "Two", "Enter")
    wait_until(lambda: list(box.disk.glob(".memory.talk-outpost/*/missed-hooks/*-Stop.json")))
    api.works.update(work, outcome="done")
    box.cable.restore()

    wait_until(lambda: not list(instance.home.glob("hosts/box/work_*")), "the unmasked copy to go")
    assert [each.text for each in api.worklets.rounds(work, "w1")][2:] == ["Two", "Answer to: Two"]


def test_the_terminal_is_shown_and_the_tunnel_needs_a_token(instance, box):
    with ExitStack() as stack:
        desk = Desk(instance.start(), stack)
        desk.client.hosts.add(**box.address)
        shell = desk.client.worklets.attach(desk.work, "bash://", host="box")
        viewer = desk.viewing(worklet=shell.id)
        viewer.type('echo "at $HOME"\r')
        viewer.sees(f"at {box.home}")
        viewer.say(type="resize", columns=101, rows=31)
        wait_until(lambda: "101x31" in box.tmux(shell.handle.socket, "list-clients"))

        with subprocess.Popen(shell.handle.command, stdin=subprocess.PIPE, env=instance.env | {"TERM": "xterm"}) as ssh:
            wait_until(lambda: len(box.tmux(shell.handle.socket, "list-clients").splitlines()) == 2)
            ssh.kill()

        [folder] = box.disk.glob(".memory.talk-outpost/*")
        mouth = socket_path(str(box.home / folder.relative_to(box.disk)), "server")

        def status_of(path, **headers):
            connection = HTTPConnection("localhost")
            connection.sock = stack.enter_context(socket.socket(socket.AF_UNIX))
            connection.sock.connect(mouth.replace(str(box.home), str(box.disk)))
            connection.request("POST", path, json.dumps({"session_id": "s1"}), headers)
            with connection.getresponse() as response:
                return response.status

        assert [status_of(path) for path in ("/mcp", "/api/hooks/claude")] == [401, 401]
        assert status_of("/api/works", Authorization=f"Bearer {desk.key.token}") == 404

        box.cable.cut()
        wait_until(lambda: not desk.client.hosts.all()[0].reachable)
        assert desk.view(shell.id).closing() == (1013, "host_unreachable")
