"""A conversation moves between projects, and in and out of works. Each round keeps to where it was spoken."""

import json

import pytest

from tests.privacy.people import PASSWORD, on_a_laptop, on_the_server, until_stored
from tests.support import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def team(server):
    for name in ("alice", "bob"):
        server.client().users.add(name, password=PASSWORD)
    return server


@pytest.fixture(params=["server", "laptop"])
def alice(request, team, make_instance):
    return on_the_server(team, "alice") if request.param == "server" else on_a_laptop(make_instance(), team, "alice")


@pytest.fixture
def work(team):
    return team.client(user="alice").works.create("Ship the release").id


def found_by(team, user, query):
    return {hit.snippet for hit in team.client(user=user).search(query, limit=50).hits if hit.kind == "round"}


@pytest.mark.parametrize("hooks", [True, False], ids=["connected", "without hooks"])
def test_only_rounds_spoken_inside_a_work_are_the_teams(team, alice, work, hooks):
    alice.claude("chat", "A zeppelin before", hooks=hooks)
    alice.claude("chat", "A zeppelin inside", work=work)
    alice.claude("chat", "A zeppelin between", hooks=hooks)
    alice.claude("chat", work=work)
    alice.claude("chat", "A zeppelin after an empty session", hooks=hooks)
    alice.claude("chat", "A zeppelin inside again", work=work)
    until_stored(team, "A zeppelin inside again")
    assert found_by(team, "bob", "zeppelin") == {"A zeppelin inside", "A zeppelin inside again"}
    assert len(found_by(team, "alice", "zeppelin")) == 5


def test_that_holds_for_what_was_said_while_the_server_was_down(team, alice, work):
    port = team.url.rpartition(":")[2]
    team.cli("server", "stop")
    alice.claude("chat", "A zeppelin before")
    alice.claude("chat", "A zeppelin inside", "A zeppelin still inside", work=work)
    alice.claude("chat", "A zeppelin between", hooks=False)
    alice.claude("chat", "A zeppelin inside again", work=work)
    alice.claude("chat", "A zeppelin after")
    team.cli("server", "start", "--port", port)
    alice.claude("another", "Hello")
    until_stored(team, "A zeppelin after")
    inside = {"A zeppelin inside", "A zeppelin still inside", "A zeppelin inside again"}
    assert found_by(team, "bob", "zeppelin") == inside


def test_an_agent_in_a_work_cannot_repeat_what_it_was_told_outside_it(team, alice, work):
    said, remembered = "my interview at Globex is on Friday", "The zeppelin hangar is rented from quokkaberg this year"
    team.client(user="alice").memories.add(remembered, project="", shared=False)
    alice.claude("chat", said, "Who rents out the zeppelin hangar?")
    alice.claude("chat", {"ask": "Sum up", "answer": f"Recapping: {said}. {remembered}."}, work=work)
    [recap] = wait_until(lambda: found_by(team, "bob", "recapping"))
    assert "Globex" not in recap and "quokkaberg" not in recap
    receipts = team.http(team.client(user="bob").auth.create_key().token).get(f"/api/works/{work}/receipts")
    assert "zeppelin" not in receipts.raise_for_status().text


@pytest.mark.parametrize("how", ["live", "imported"])
def test_sharing_one_project_shares_nothing_of_another(team, alice, how):
    first, second = "Why are quokka invoices doubled?", "Why are wombat transfers delayed?"
    steps = [first, {"cd": str(alice.folders["bank"])}, second]
    alice.claude("chat", *steps, hooks=how == "live")
    if how == "imported":
        alice.cli("import", "claude-code", alice.transcript("chat"))
    stored = until_stored(team, first, second)
    assert (stored[first][2], stored[second][2]) == ("shop", "bank")

    alice.cli("project", "set", "bank", "--share-conversations")
    shared = {name: team.client(user="bob").sources.state(name).conversations for name in ("shop", "bank")}
    assert shared == {"shop": 0, "bank": 1}
    team.client().rename_project("bank", "vault")
    assert team.client(user="bob").sources.set("vault").conversations == 1


def test_a_report_counts_each_turn_in_its_own_project(team, alice, work):
    alice.claude("chat", "One", "Two", {"cd": str(alice.folders["bank"])}, "Three", work=work)
    until_stored(team, "Three")
    assert {each.name: each.turns for each in team.client().report().projects} == {"shop": 2, "bank": 1}


def test_a_laptop_sends_nothing_of_a_project_that_it_was_not_connected_for(team, make_instance):
    alice = on_a_laptop(make_instance(), team, "alice")
    alice.cli("project", "learn")
    alice.cli("connect", "claude", "--project", "shop")
    alice.claude("chat", "A quokka at first", project="bank")
    alice.claude("chat", "In the shop", {"cd": str(alice.folders["bank"])}, "A quokka on the way")
    alice.until_sent()
    alice.claude("chat", "In the shop again", {"cd": str(alice.folders["bank"])}, "A quokka at last")
    alice.until_sent()
    assert until_stored(team, "In the shop again").keys() == {"In the shop", "In the shop again"}
    everything = b"".join(file.read_bytes() for file in team.home.glob("*.db*"))
    assert b"quokka" not in everything and b"alice/bank" not in everything


def test_a_note_that_an_older_laptop_left_is_still_sent(team, make_instance, work):
    alice = on_a_laptop(make_instance(), team, "alice")
    alice.claude("old", "Said before the upgrade", hooks=False)
    payload = {"session_id": "old", "transcript_path": str(alice.transcript("old"))}
    note = {"server": team.url, "user": "alice", "agent": "claude", "payload": payload, "environment": {}}
    (outbox := alice.machine.home / "outbox").mkdir()
    (outbox / "claude-old.json").write_text(json.dumps(note | {"repository": None, "work": work, "joined_ns": 0}))
    (outbox / "claude-old.due").touch()
    alice.claude("another", "Hello")
    assert until_stored(team, "Said before the upgrade")["Said before the upgrade"] == ("alice", None, "shop")


def test_a_command_that_descends_from_an_agent_is_the_agents(team, alice, make_instance):
    def write(home, title):
        variables = f"HOME={alice.env['HOME']} PATH={alice.env['PATH']} MEMORY_TALK_HOME={home}"
        return {"run": f"env -i {variables} memory.talk meta write card {title} --body Hello"}

    scratch = make_instance().start()
    alice.claude("chat", "Hello", write(alice.machine.home, "shop/agents"), write(scratch.home, "shop/scratch"))
    alice.cli("meta", "write", "card", "shop/hers", "--body", "Mine")
    standing = {path: team.client().metas.read("card", path).standing for path in ("shop/agents", "shop/hers")}
    assert standing == {"shop/agents": "unreviewed", "shop/hers": "settled"}
    assert scratch.client().metas.read("card", "shop/scratch").standing == "settled"
