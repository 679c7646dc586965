"""`why` names the prompt behind a line to the person whose terminal it was written in, and to nobody else."""

import pytest

from tests.privacy.people import PASSWORD, on_a_laptop, on_the_server, until_stored
from tests.support import git

PROMPT = "Retry the zeppelin payments"


@pytest.mark.slow
@pytest.mark.parametrize("place", ["server", "laptop"])
def test_only_its_owner_sees_the_prompt(server, make_instance, place):
    for name in ("alice", "bob"):
        server.client().users.add(name, password=PASSWORD)
    alice = on_the_server(server, "alice") if place == "server" else on_a_laptop(make_instance(), server, "alice")
    bob = on_the_server(server, "bob")
    alice.claude("chat", {"ask": PROMPT, "write": {"pay.py": "retry_policy = Backoff(attempts=2)\n"}})
    git(alice.folders["shop"], "add", ".")
    git(alice.folders["shop"], "commit", "-m", "Retry payments")
    git(bob.folders["shop"], "fetch", alice.folders["shop"])
    git(bob.folders["shop"], "reset", "--hard", "FETCH_HEAD")
    until_stored(server, PROMPT)
    alice.until_sent()

    assert PROMPT in alice.cli("why", "pay.py:1")
    assert "Retry payments" in (seen := bob.cli("why", "pay.py:1"))
    assert "zeppelin" not in seen and "claude" not in seen
