"""A host's main journey without OpenSSH, for plain `scripts/test`. The tests in `hosts/` use a real sshd."""

import shlex
import sys
from pathlib import Path

import pytest

from memorytalk.hook import socket_path
from tests.support import ROOT, make_repository
from tests.support.tmux import ask_tmux


@pytest.fixture
def host_home(instance, tmp_path_factory):
    """The `ssh` on the server's PATH runs its command on this machine, with this folder as its home."""
    home = tmp_path_factory.mktemp("h")
    path = f"{instance.env['PATH']}:{Path(sys.executable).parent}"
    variables = shlex.join([f"HOME={home}", f"PATH={path}", "SHELL=/bin/sh", "LANG=C.UTF-8"])
    instance.program("ssh", f'for command; do :; done; cd {home} && exec env -i {variables} sh -c "$command"')
    (home / ".profile").write_text(f"export PATH={shlex.quote(path)}\n")
    stand_in = shlex.join([sys.executable, "-I", "-S", str(ROOT / "tests/app/agent_control/stand_in.py")])
    instance.program("claude", f'exec {stand_in} "$@"')
    yield home
    for folder in home.glob(".memory.talk-outpost/*"):
        ask_tmux(socket_path(str(folder), "tmux"), "kill-server")


def test_an_agent_on_a_host_is_briefed_and_its_conversation_is_recorded(instance, host_home):
    make_repository(host_home / "shop", "git@example.invalid:team/shop")
    api = instance.start().client()
    assert "claude" in instance.cli("host", "add", "box", "box.invalid")
    api.metas.write("card", "shop/payment retries", body="Payments are retried twice.")
    work = api.works.create("Tune the payment retries").id
    instance.cli("work", "attach", work, "claude://~/shop", "--host", "box", "--prompt", "One")

    [agent] = api.worklets.wait(work, seconds=50).worklets
    assert (agent.state, agent.host, agent.cwd) == ("idle", "box", str(host_home / "shop"))
    assert [each.text for each in api.worklets.rounds(work, agent.id)] == ["One", "Answer to: One"]
    assert [item.path for receipt in api.worklets.receipts(work) for item in receipt.items] == ["shop/payment retries"]
