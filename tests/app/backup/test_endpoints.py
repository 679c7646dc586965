import pytest

from tests.support import wait_until
from tests.support.webhook import Webhook


@pytest.mark.slow
def test_a_restored_home_has_the_endpoints_and_sends_only_what_happens_after_it_starts(make_instance, tmp_path):
    original, copy, hook = make_instance().start(), make_instance(), Webhook()
    api = original.client()
    endpoint = api.delivery.add_endpoint(hook.url)
    hook.status = 500  # So that this is still owed when the backup is taken.
    api.works.update(api.works.create("Soup").id, outcome="done")
    api.storage.backup(str(tmp_path / "team.tar"))
    original.cli("server", "stop")

    hook.status = 200
    copy.cli("restore", tmp_path / "team.tar")
    assert (copy.home / "notify.json").stat().st_mode & 0o077 == 0
    api = copy.start().client()
    assert [each.id for each in api.delivery.endpoints()] == [endpoint.id]
    api.works.update(api.works.create("Stew").id, outcome="done")
    (message,) = wait_until(lambda: hook.messages, timeout=60)
    assert "Stew" in message and "Soup" not in message
