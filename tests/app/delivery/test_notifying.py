import pytest

from memorytalk.errors import Invalid
from tests.support import files_in, wait_until
from tests.support.webhook import Webhook


@pytest.mark.slow
def test_a_burst_is_one_message_which_is_retried_and_the_url_stays_secret(make_instance):
    instance, hook = make_instance().start(), Webhook()
    api = instance.client()
    instance.cli("user", "add", "bob")
    api.works.update(api.works.create("Before").id, outcome="done")
    instance.cli("notify", "add", hook.url, "--on", "finished,disputed")
    instance.cli("notify", "test")
    assert "This is a test" in hook.messages.pop()
    with pytest.raises(Invalid):
        api.delivery.add_endpoint("nonsense://x")

    hook.status = 500
    for client, goal in ((api, "Soup"), (api, "Stew"), (instance.client(user="bob"), "Wine")):
        client.works.update(client.works.create(goal).id, outcome="done", answer="The quokka said so")
    wait_until(lambda: api.delivery.endpoints()[0].failure, timeout=60)
    hook.status = 200
    (message,) = wait_until(lambda: hook.messages, timeout=60)
    assert [text in message for text in ("Soup", "Stew", "/works/work_", "Before", "Wine", "quokka")] == [True] * 3 + [
        False
    ] * 3
    assert instance.client(user="bob").delivery.endpoints() == [] and "s3cret" not in instance.cli(
        "--json", "notify", "list"
    )
    holders = [file.name for file, data in files_in(instance.home).items() if b"s3cret" in data]
    assert holders == ["notify.json"]
