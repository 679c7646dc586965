import json
from datetime import UTC, datetime

import pytest

from memorytalk import Client
from memorytalk.errors import Forbidden, Unauthorized
from tests.support import make_repository, wait_until

SECRET = "s3cr3t-9f8e7d6c5b4a"


def test_a_login_is_remembered_and_commands_know_the_repository(laptop):
    laptop.api.sources.learn(str(make_repository(laptop.server.root / "bank")))
    laptop.api.metas.write("card", "bank/thumbnails", body="Gallery thumbnails are never rendered.")
    laptop.commit("adr.md", "# Thumbnails\n\nGallery thumbnails are rendered on upload.\n")
    laptop.cli("project", "learn")
    assert "on upload" in (told := laptop.cli("recall", "gallery thumbnails")) and "never" not in told
    assert json.loads(laptop.cli("memory", "add", "Ovens are hot.", "--json"))["project"] == "shop"

    laptop.cli(
        "meta", "write", "card", "shop/rule", "--body", "No.", "--field", "forbid=float", "--field", "anchors=adr.md"
    )
    (laptop.shop / "a.py").write_text("float(1)\n")
    assert "a.py:1" in laptop.instance.run("check", cwd=laptop.shop).stdout
    laptop.cli("connect", "claude")
    laptop.commit("adr.md", "Otherwise.\n")
    laptop.hook("Stop")
    wait_until(lambda: laptop.api.metas.read("card", "shop/rule").standing == "stale")
    laptop.cli("logout")
    assert laptop.instance.run("work", "list").returncode == 3


@pytest.mark.slow
def test_the_hooks_key_only_informs_and_captures_and_goes_with_disconnect(laptop):
    laptop.cli("connect", "claude")
    token = json.loads((laptop.instance.home / "laptop.json").read_text())["token"]
    assert token not in "".join(file.read_text() for file in laptop.instance.root.glob(".claude*/**/*.json"))
    with pytest.raises(Forbidden):
        Client(laptop.server.url, token=token).works.forest()
    assert laptop.server.http(token).post("/mcp", json={}).status_code == 403
    assert "The hooks reach" in laptop.instance.run("doctor").stdout
    laptop.cli("disconnect", "claude")
    with pytest.raises(Unauthorized):
        Client(laptop.server.url, token=token).works.forest()


def test_a_rule_holds_and_spares_a_files_existing_lines(laptop):
    laptop.commit("tax.py", "a = float(1)\n")
    laptop.cli("connect", "claude")
    laptop.api.metas.write("card", "shop/money", body="Cents.", fields={"paths": "*.py", "forbid": "float"})
    told = [
        laptop.hook(
            "PreToolUse", tool_name="Write", tool_input={"file_path": "tax.py", "content": f"a = float(1)\n{more}"}
        )
        for more in ("b = 2", "b = float(2)")
    ]
    assert told[0] == "" and "deny" in told[1]


@pytest.mark.slow
def test_a_conversation_is_masked_and_private_until_it_joins_a_work(laptop):
    laptop.cli("connect", "claude")
    laptop.say(f"The quokka has SHOP_TOKEN={SECRET}")
    laptop.hook("Stop")
    laptop.until_sent()
    laptop.say("The quokka again, before the work")
    joined = {"MEMORY_TALK_WORK": laptop.api.works.create("Bake").id}
    laptop.hook("SessionStart", variables=joined)
    laptop.say("A quokka for the team", datetime.now(UTC).isoformat())
    laptop.hook("Stop", variables=joined)
    laptop.until_sent()

    def found(client):
        return [hit.snippet for hit in client.search("quokka").hits if hit.kind == "round"]

    assert (len(found(laptop.api)), found(laptop.server.client())) == (3, ["A quokka for the team"])
    assert SECRET not in str(found(laptop.api))
    assert "1 already here" in laptop.cli("import", "claude-code", laptop.transcript)


@pytest.mark.slow
def test_nothing_leaves_a_project_that_was_not_named(laptop):
    laptop.cli("project", "learn")
    laptop.cli("connect", "claude", "--project", "shop")
    assert laptop.hook("SessionStart", cwd=make_repository(laptop.instance.root / "diary")) == ""
    assert not (laptop.instance.home / "outbox").exists()
    assert "Team memory for shop" in laptop.hook("SessionStart")
    assert [project.name for project in laptop.api.projects()] == ["shop"]


@pytest.mark.slow
def test_an_import_from_a_laptop_can_be_shared(laptop):
    laptop.say("How do we merge duplicate contacts?")
    laptop.say("Duplicate contacts keep the fullest record.")
    assert "1 imported" in laptop.cli("import", "claude-code", laptop.transcript, "--share")
    wait_until(lambda: "fullest" in laptop.server.client().recall("merge duplicate contacts").text)
