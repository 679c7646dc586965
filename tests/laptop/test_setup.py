"""`connect`, `disconnect` and `hook` on a laptop that is signed in to the team's server."""

import json

import pytest

from memorytalk import Client
from memorytalk.errors import Unauthorized
from memorytalk.laptop.link import ServerLink
from tests.laptop.conftest import PASSWORD
from tests.support import make_repository


@pytest.mark.slow
def test_it_connects_to_the_teams_server_and_starts_none(laptop):
    home = laptop.instance.home
    laptop.instance.program("claude", "true")
    laptop.commit("README.md", "# Shop\n\nPrices are kept in cents.\n")
    assert f"sent to {laptop.server.url}" in laptop.cli("connect")
    assert "already connected" in laptop.cli("connect")
    assert (laptop.api.sources.state("shop").documents, laptop.instance.settings.home.is_claimed) == (1, False)
    laptop.api.metas.write("card", "shop/cents", body="Prices are kept in cents.")
    assert "kept in cents" in laptop.hook("SessionStart") + laptop.hook("UserPromptSubmit", prompt="prices in cents")
    laptop.until_sent()
    key = ServerLink.read(home).token
    laptop.cli("disconnect")
    assert (ServerLink.read(home), laptop.server.http(key).get("/api/capture/anchors").status_code) == (None, 401)
    assert laptop.server.settings.home.in_use()


def test_a_limit_to_some_projects_outlasts_it(laptop):
    laptop.instance.program("claude", "true")
    laptop.cli("project", "learn")
    laptop.cli("connect", "--project", "shop")
    diary = make_repository(laptop.instance.root / "diary", "git@example.invalid:alice/diary.git")
    assert "not sent" in laptop.instance.cli("connect", cwd=diary)
    assert ServerLink.read(laptop.instance.home).agents["claude"]
    assert [project.name for project in laptop.api.projects()] == ["shop"]


@pytest.mark.slow
@pytest.mark.parametrize("resume", [("connect",), ("run", "--", "claude")])
def test_a_limit_to_some_projects_outlasts_signing_out(laptop, resume):
    laptop.instance.program("claude", "true")
    laptop.cli("project", "learn")
    laptop.cli("connect", "--project", "shop")
    before = ServerLink.read(laptop.instance.home)

    laptop.cli("logout")
    assert ServerLink.read(laptop.instance.home) is None
    with pytest.raises(Unauthorized):
        Client(laptop.server.url, token=before.token).works.forest()

    laptop.cli("login", "--server", laptop.server.url, "alice", "--password", PASSWORD)
    laptop.cli(*resume)
    assert ServerLink.read(laptop.instance.home).agents == before.agents


@pytest.mark.slow
def test_signing_out_of_another_server_leaves_the_hooks_connected(laptop, make_instance):
    laptop.cli("connect", "claude")
    before, other = ServerLink.read(laptop.instance.home), make_instance().start()
    other.client().users.add("alice", password=PASSWORD)
    laptop.cli("login", "--server", other.url, "alice", "--password", PASSWORD)
    laptop.cli("logout", "--server", other.url)
    assert ServerLink.read(laptop.instance.home) == before


def test_nothing_is_changed_while_the_server_is_away(laptop):
    laptop.instance.program("claude", "true")
    laptop.server.kill()
    assert laptop.instance.run("connect").returncode == 3
    assert not (laptop.instance.root / ".claude.json").exists() and not laptop.instance.settings.home.is_claimed


@pytest.mark.slow
def test_the_hook_command_reaches_the_teams_server(laptop):
    laptop.cli("project", "learn")
    laptop.api.metas.write("card", "shop/cents", body="Prices are kept in cents.")
    payload = json.dumps({"session_id": "s1", "cwd": str(laptop.shop), "prompt": "Are prices kept in cents?"})
    assert "kept in cents" in laptop.instance.cli("hook", "UserPromptSubmit", stdin=payload)
    laptop.until_sent()
    laptop.server.kill()
    assert laptop.instance.run("hook", "UserPromptSubmit", stdin=payload).returncode == 0


@pytest.mark.slow
def test_after_signing_out_it_starts_a_server_of_its_own(laptop):
    laptop.instance.program("claude", "true")
    laptop.cli("connect")
    laptop.hook("SessionStart")
    laptop.until_sent()
    laptop.cli("logout")
    assert "started at" in laptop.cli("connect")
    assert "--remote" not in (laptop.instance.root / ".claude/settings.json").read_text()
