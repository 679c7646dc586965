import pytest

from memorytalk.base.notice import is_turned_off
from tests.support.notices import split_output


@pytest.mark.slow
def test_a_laptop_shows_the_line_and_knows_when_it_is_turned_off(laptop):
    laptop.cli("connect", "claude")
    laptop.api.metas.write("card", "team/retries", body="Retry twice.", fields={"pinned": True})
    assert split_output(laptop.hook("SessionStart"))[0] == "memory.talk: retries"

    laptop.cli("user", "set", "alice", "--no-notices")
    line, rest = split_output(laptop.hook("SessionStart", source="compact"))
    assert line == "" and "Retry twice." in rest
    assert is_turned_off(str(laptop.instance.home), "alice")

    laptop.cli("user", "set", "alice", "--notices")
    assert "saved a private instruction" in laptop.hook(
        "UserPromptSubmit", prompt="Remember that we never deploy on Fridays."
    )
    assert not is_turned_off(str(laptop.instance.home), "alice")
