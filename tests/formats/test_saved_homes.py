"""What an earlier version saved must open, with everything in it. Working notes expire, so none is looked for."""

import json
import subprocess

import pytest

from memorytalk.client.metas import content_of
from tests.formats.save import BINARY, PASSWORD, SAVED


@pytest.mark.parametrize("form", ["home", "backup"])
@pytest.mark.parametrize("saved", sorted(SAVED.glob("[!.]*")), ids=lambda folder: folder.name)
def test_all_that_was_saved_is_there(instance, saved, form):
    if form == "home":
        instance.home.mkdir()
        subprocess.run(["tar", "-xf", saved / "home.tar.xz", "-C", instance.home], check=True)
    else:
        instance.cli("restore", saved / "backup.tar")
    facts = json.loads((saved / "facts.json").read_text())
    alice = instance.start().client(server=instance.url, token=facts["token"])

    assert alice.users.get().email == "alice@example.com"
    assert alice.auth.login("alice", PASSWORD).user.name == "alice"
    check_works(alice, facts)
    check_metas(alice, facts)
    plain = alice.memories.page(is_instruction=False).memories
    memories = {memory.content: memory.shared for memory in plain if not memory.is_note}
    assert memories == {"Staging is reset on Mondays": True, "I prefer short subjects": False}
    if "instruction" in facts:  # Since format 4.
        new, old = alice.memories.page(is_instruction=True).memories
        assert (new.id, new.standing, new.quote) == (facts["instruction"], "instructed", "Use pnpm from now on")
        assert (new.paths, new.shared, old.replaced_by) == (["web/**"], False, new.id)
    with instance.http(facts["token"]) as http:
        assert "How do refunds go?" in http.get(f"/v1/conversations/{facts['conversation']}").text

    alice.metas.write("card", "shop/New", body="Written by a later version.")
    assert {finding.status for finding in instance.client().storage.check()} == {"ok"}


def check_works(alice, facts):
    parent, done, waiting = (alice.works.get(facts[name]) for name in ("parent", "done", "waiting"))
    assert (done.parent, done.outcome, done.reason) == (parent.id, "done", "Measured")
    assert (waiting.goal, waiting.after, waiting.waiting_on) == ("写文档", [done.id], [])
    assert alice.works.columns(parent.id)[1].alias == "Review"
    assert [[item.subject, item.read] for item in alice.works.inbox(parent.id)] == facts["inbox"]
    assert alice.worklets.get(done.id, facts["worklet"]).state == "exited"
    rounds = alice.worklets.rounds(done.id, facts["worklet"])
    assert [each.text for each in rounds] == ["Count the timeouts", "Answer to: Count the timeouts"]


def check_metas(alice, facts):
    metas = alice.metas
    assert content_of(metas.read("origin", "shop/logo.bin")) == BINARY
    assert metas.read("incident", "shop/Checkout down").fields["severity"] == "high"
    assert metas.manager("shop").work == facts["parent"]
    assert metas.read("card", "shop/配置").standing == "disputed"
    story = metas.why("shop/Retries")
    # Since format 3, a decided card has its question and its reason too.
    assert story.body.strip() in ("Retry twice", "How often do we retry? Retry twice\n\nMost blips pass")
    assert (story.standing, len(story.decisions)) == ("settled", 1)
    assert "Most blips pass" in story.text
    assert "配置" in [hit.title for hit in alice.search("环境变量", layer="card").hits]
