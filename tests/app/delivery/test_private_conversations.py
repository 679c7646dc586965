import pytest

from tests.privacy.people import PASSWORD, on_the_server, until_stored
from tests.support import wait_until
from tests.support.confidential import PRIVATE
from tests.support.webhook import Webhook


@pytest.mark.slow
def test_what_a_person_said_before_the_conversation_joined_a_work_does_not_leave(server):
    server.client().users.add("alice", password=PASSWORD)
    alice, api, hook = on_the_server(server, "alice"), server.client(user="alice"), Webhook()
    api.delivery.add_endpoint(hook.url, ["finished"])
    work = api.works.create("Ship the release").id
    alice.claude("chat", PRIVATE)
    alice.claude("chat", "Split this up", work=work)
    until_stored(server, "Split this up")
    api.works.update(api.works.create(f"Hurry, as {PRIVATE}", parent=work).id, outcome="done")
    assert "Hurry, as [masked]" in wait_until(lambda: hook.messages, timeout=60)[0]
