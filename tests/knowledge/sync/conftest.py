import pytest

from tests.knowledge.sync.team import Team


@pytest.fixture
def team(tmp_path):
    made = Team(tmp_path)
    yield made
    made.close()


@pytest.fixture
def ann(team):
    home = team.join("ann")
    home.write("card", "shop/retries", "One\n\nTwo\n\nThree", tags=["old", "kept"])
    home.write("issue", "shop/how", question="How?")
    home.act("position", "shop/how", claim="Twice")
    home.origin("shop/notes.md")
    home.sync()
    return home


@pytest.fixture
def bob(team, ann):
    """A home that began apart, and has joined."""
    home = team.join("bob")
    home.sync()
    ann.sync()
    return home
