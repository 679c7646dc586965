import pytest


@pytest.mark.slow
def test_the_consent_is_given_from_a_laptop_before_any_agent_has_run_there(laptop):
    assert "Shared 0 instructions." in laptop.cli("project", "set", "shop", "--share-instructions")
    assert laptop.api.instructions.of_project("shop").share_instructions
    withdraw = ("project", "set", "shop", "--no-share-instructions")
    assert "Only a person" in laptop.instance.run(*withdraw, cwd=laptop.shop, CLAUDECODE="1").stderr
    assert laptop.api.instructions.of_project("shop").share_instructions
    laptop.cli(*withdraw)
    assert not laptop.api.instructions.of_project("shop").share_instructions
