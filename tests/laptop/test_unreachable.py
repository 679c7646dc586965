import json

import pytest


@pytest.mark.slow
def test_the_person_is_told_once_that_the_server_cannot_be_reached(laptop):
    laptop.cli("connect", "claude")
    assert "cannot be reached" not in laptop.hook("SessionStart")
    laptop.until_sent()
    laptop.server.kill()
    assert "cannot be reached" in json.loads(laptop.hook("UserPromptSubmit", prompt="Hello"))["systemMessage"]
    assert laptop.hook("UserPromptSubmit", prompt="Again") == ""
    assert not laptop.instance.settings.home.in_use()


def test_so_are_they_when_the_laptops_key_was_revoked(laptop):
    laptop.cli("connect", "claude")
    laptop.server.cli("user", "set", "alice", "--disable")
    assert "memory.talk doctor" in json.loads(laptop.hook("SessionStart"))["systemMessage"]
