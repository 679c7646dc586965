"""The `conversation` commands, for agents on the server's machine and on a laptop, and for imported conversations."""

import pytest

from memorytalk.base.values.imports import PastTranscript
from tests.privacy.people import PASSWORD, on_a_laptop, on_the_server, until_stored
from tests.works.trace.conftest import Transcript


@pytest.mark.slow
@pytest.mark.parametrize("machine", ["server", "laptop"])
def test_their_owner_reads_them_and_a_teammate_gets_a_count(server, make_instance, machine):
    for name in ("alice", "bob"):
        server.client().users.add(name, password=PASSWORD)
    alice = on_the_server(server, "alice") if machine == "server" else on_a_laptop(make_instance(), server, "alice")
    server.cli("meta", "write", "card", "money", "--body", "Amounts are cents.", "--field", "pinned=true")
    alice.claude("chat-one", {"ask": "Plan the zeppelin party", "write": {"party.py": "1"}}, "Order a cake")
    until_stored(server, "Order a cake")
    server.client().metas.edit("card", "money", body="Amounts are decimals.")
    (past := Transcript(server.root / "past.jsonl")).ask("An older zeppelin")
    server.client(user="alice").imports.transcript(
        PastTranscript(agent="claude", conversation="past", path=str(past.path))
    )

    listed = alice.cli("conversation", "list")
    assert "Plan the zeppelin party" in listed and "An older zeppelin" in listed
    assert "Order a cake" in alice.cli("conversation", "show", "chat")
    assert "money" in alice.cli("conversation", "receipts", "chat-one")
    assert "- Plan the zeppelin party (`chat-one`, claude, shop, 2 turns" in alice.cli("report")
    assert "party.py" in alice.cli("fallout", "money")

    for command in (["report"], ["fallout", "money"], ["why", "money"]):
        shown = server.cli(*command, MEMORY_TALK_USER="bob")
        assert "alice, in shop: 1 conversation" in shown
        assert "zeppelin" not in shown and "chat-one" not in shown
    assert "no conversation 'chat-one'" in server.run("conversation", "show", "chat-one", MEMORY_TALK_USER="bob").stderr
