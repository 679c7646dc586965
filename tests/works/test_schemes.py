import pytest

from memorytalk.agents import known_agents
from memorytalk.base.actor import SYSTEM
from memorytalk.errors import BadUri, CommandNotFound, Conflict
from memorytalk.worklets.schemes import Schemes
from tests.support import wait_until

PROTOCOLS = [protocol for scheme in Schemes({}).describe() for protocol in scheme.protocols or ["anything"]]
PROTOCOLS += known_agents()
PLUGIN = """
from memorytalk.worklets.schemes import Program

class Greeter:
    protocols = ("greet",)
    description = "Greets"

    def open(self, opening):
        folder = opening.uri.directory(opening.workspace)
        return Program(["sh", "-c", 'echo "$GREETING"; cat'], folder, {"GREETING": "hi $x"})

class Incomplete:
    pass
"""


@pytest.mark.slow
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_scheme_opens_is_reentered_and_closes(protocol, instance, bench, alice, work, shows):
    instance.program(protocol, 'echo "ready in $PWD"; read line; echo "heard $line"; cat')
    is_page = protocol.startswith("http")
    uri = f"{protocol}://{'example.invalid/a?b#c' if is_page else instance.root}"
    with pytest.raises(BadUri):
        bench.worklets.open(work, f"{protocol}:///no/such/place", by=alice)
    worklet = bench.worklets.open(work, uri, by=alice)
    assert (worklet.id, worklet.scheme, worklet.uri, worklet.alive) == (f"{work}-w1", protocol, uri, True)
    if is_page:
        assert worklet.window.url == uri
        with pytest.raises(Conflict, match="no terminal"):
            bench.terminals.screen(work, "w1")
    else:
        assert worklet.window.url == f"http://127.0.0.1:9/works/{work}?worklet={worklet.id}"
        shows(worklet, f"ready in {instance.root}")
        bench.terminals.send(work, "w1", "你好", submit=True, paste=False, by=alice)
        shows(worklet, "heard 你好")
    assert bench.worklets.reenter(work, "w1", by=alice).handle == worklet.handle
    bench.worklets.close(work, "w1", by=alice)
    assert (bench.worklets.all(work), instance.tmux("list-sessions")) == ([], "")


def test_an_unclaimed_scheme_runs_its_command_on_a_file(instance, bench, alice, work, shows):
    (instance.root / "my notes").write_text("Inside the file\n")
    instance.program("view", 'cat "$1" -')
    worklet = bench.worklets.open(work, f"view://{instance.root}/my%20notes", by=alice)
    assert shows(worklet, "Inside the file")
    assert worklet.cwd == str(instance.root)


def test_a_missing_command_is_named_and_nothing_is_created(bench, alice, work):
    with pytest.raises(CommandNotFound, match="no-such-command"):
        bench.worklets.open(work, "no-such-command://", by=alice)
    assert (bench.worklets.all(work), bench.accounts.keys.visible_to(alice)) == ([], [])


def test_a_package_adds_a_scheme_and_its_broken_ones_are_left_out(instance, tmp_path, monkeypatch):
    (tmp_path / "greeter.py").write_text(PLUGIN)
    (about := tmp_path / "greeter-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        "[memorytalk.schemes]\ngreet = greeter:Greeter\nabsent = greeter:Absent\nawry = greeter:Incomplete\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with instance.workbench() as bench:
        assert {scheme.name for scheme in bench.worklets.schemes.describe()} & {"greet", "absent", "awry"} == {"greet"}
        work = bench.works.create("Greet", by=SYSTEM).id
        bench.worklets.open(work, "greet://", by=bench.accounts.owner(None))
        assert wait_until(lambda: bench.terminals.screen(work, "w1").text) == "hi $x"
