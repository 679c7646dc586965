"""A secret is refused by its place. Nothing is altered, and only a person can insist."""

from dataclasses import replace

import pytest

from memorytalk.errors import Unsafe
from memorytalk.knowledge.metas import hand_edits
from tests.knowledge.metas.desk import Desk

VALUE = "q8Zr2LmX7vTn4Kd9"
SECRET = f"API_KEY={VALUE}"
PEM = "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----"


@pytest.fixture
def agent(desk):
    return Desk(desk.bench, replace(desk.by, through_agent=True))


def test_each_place_is_named_and_the_secret_is_not_repeated(desk, agent):
    for layer, path, write, place in [
        ("card", "a", {"body": f"One\n{SECRET}"}, "'a.card/readme.md', line 2"),
        ("card", "a", {"fields": {"tags": ["x", SECRET]}}, "'a.card/readme.md', line 4"),
        ("card", "a", {"fields": {"context": f"Note: password = '{VALUE}'"}}, "'a.card/readme.md'"),
        ("card", f"shop/{SECRET}", {"body": "Fine"}, "the path"),
        ("card", "a", {"body": "Fine", "reason": SECRET}, "the reason"),
        ("card", "a", {"body": "Fine", "subject": SECRET}, "subject"),
        ("origin", "env", {"content": f"A=1\r\n\r\n{SECRET}".encode("utf-16")}, "'env', line 3"),
    ]:
        for writer, insist in ((desk, False), (agent, True)):
            with pytest.raises(Unsafe, match=place) as refusal:
                writer.put(layer, path, insist=insist, **write)
            assert VALUE not in repr(vars(refusal.value))
            assert ("--insist" in refusal.value.hint) == (writer is desk)
    assert desk.files() == set()


def test_what_a_person_insisted_on_is_stored_whole_and_not_refused_again(desk):
    assert desk.put("card", "a", body=SECRET, insist=True).body == SECRET
    desk.put("origin", SECRET, content=SECRET.encode(), insist=True)
    desk.edit("card", "a", f"Use {SECRET}", tags=["keys"])
    desk.move("card", "a", "b")
    desk.act("dispute", "b", claim="It has expired")
    desk.act("decide", "b", position="p1")
    desk.move("origin", SECRET, "kept/")
    desk.remove("origin", f"kept/{SECRET}")
    desk.revert(desk.log("origin", f"kept/{SECRET}")[0].sha)
    desk.revert(desk.edit("card", "b", "Gone").rev)
    assert desk.read("card", "b").body == f"Use {SECRET}"


@pytest.mark.parametrize(
    ("stored", "changed", "line"),
    [(SECRET, f"{SECRET}\nDB_PASSWORD=Hx7pW3nB9sQe", 2), (PEM.format("MIIEow"), PEM.format("MIIJKQ"), 1)],
)
def test_another_secret_beside_a_stored_one_is_refused(desk, stored, changed, line):
    desk.put("card", "a", body=stored, insist=True)
    with desk.refused(Unsafe, f"good: 'a.card/readme.md', line {line}. Nothing"):
        desk.edit("card", "a", changed)


def test_a_hand_edit_waits_until_a_person_insists(desk):
    desk.by_hand("a.card/readme.md", SECRET)
    assert "line 1" in desk.commit().refused[0].problem
    assert len(hand_edits.commit(desk.metas, insist=True, by=desk.by).committed) == 1


@pytest.mark.slow
def test_a_layers_definition_is_checked_too(desk):
    with desk.refused(Unsafe, "line 1"):
        desk.add_layer(f"# {SECRET}\nlayer: note\nfiles:\n  - pattern: ^readme\\.md$\n")


@pytest.mark.slow
def test_each_command_can_insist(shared_server):
    work = shared_server.client().works.create("Look after the keys").id
    for command in [
        ("manager", "keys", "--set", work, "--reason", "DB_PASSWORD=Jm4cV8tY2wRa"),
        ("write", "card", "keys/a", "--body", SECRET),
        ("mv", "card", "keys/a", "keys/b", "--reason", "DB_PASSWORD=Jm4cV8tY2wRa"),
        ("act", "card", "dispute", "keys/b", "--field", "claim=Now DB_PASSWORD=Hx7pW3nB9sQe"),
        ("rm", "card", "keys/b", "--reason", "DB_PASSWORD=Jm4cV8tY2wRa"),
    ]:
        assert "--insist" in shared_server.run("meta", *command).stderr
        shared_server.cli("meta", *command, "--insist")


def test_a_secret_is_named_in_each_card_of_one_change(desk):
    for path in ("a", "b"):
        desk.write("card", path, "Fine")
    with pytest.raises(Unsafe) as refusal, desk.metas.change(by=desk.by) as change:
        for path in ("a", "b"):
            change.revise(desk.address("card", path), "edit", {}, body=SECRET)
    assert "'a.card/readme.md', line 1; 'b.card/readme.md', line 1" in refusal.value.message
