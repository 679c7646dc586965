from dataclasses import replace

import pytest

from memorytalk.app.agent_control import wakeups
from memorytalk.knowledge.metas.managers import set_manager
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write
from tests.support import git

RETRIES = Address("card", "release retries")


@pytest.fixture
def prompt(hook, card, worker):
    """Of an agent that has been given the card."""
    card(RETRIES.path, "Retry the release twice.")
    assert "twice" in hook("SessionStart", by=worker)
    return lambda text="Hello": hook("UserPromptSubmit", text, by=worker)


@pytest.fixture
def subjects(bench, work):
    return lambda: [item.subject for item in bench.inboxes.read(work, limit=50)]


def test_several_changes_are_one_correction_for_only_those_who_had_the_card(bench, work, hook, card, prompt):
    card(RETRIES.path, "Retry the release three times.")
    card(RETRIES.path, "Retry the release five times.")
    hook("SessionStart", session_id="later")

    told = prompt("How many release retries?")
    assert told.count("five times") == 1 and "three" not in told
    assert prompt() == hook("UserPromptSubmit", session_id="later") == ""
    assert [use.kind for use in bench.receipts.uses(RETRIES.path) if use.work == work] == ["brief", "correction"]


def test_a_dispute_its_decision_and_a_deletion_are_each_told_once(bench, alice, prompt, subjects):
    bench.actions.act(RETRIES, "dispute", {"claim": "Never retry"}, by=alice)
    told = prompt()
    assert "is now disputed" in told and "twice" in told and "Never retry" in told
    bench.actions.act(Address("issue", RETRIES.path), "decide", {"position": "p2"}, by=alice)
    told = prompt()
    assert "> Never retry" in told and "twice" not in told
    bench.metas.remove(RETRIES, by=alice)
    assert "was deleted" in prompt()
    assert prompt() == ""
    events = ("is now disputed", "has changed", "was deleted")
    assert subjects() == [f"Correction: card release retries {event}" for event in events]


def test_a_move_is_no_correction_and_the_card_is_followed(bench, alice, card, prompt, subjects):
    move(bench.metas, RETRIES, "moved", by=alice)
    assert (prompt(), subjects()) == ("", [])
    card("moved", "Retry once.")
    assert "Retry once." in prompt()
    assert (prompt(), subjects()) == ("", ["Correction: card moved has changed"])


def test_an_agent_does_not_hear_of_its_own_change_but_does_when_it_is_undone(bench, worker, card, prompt, subjects):
    bench.metas.write(RETRIES, Write(body="Retry once."), create=False, by=worker)
    assert (prompt(), subjects()) == ("", [])
    card(RETRIES.path, "Retry the release twice.")
    assert "twice" in prompt()


def test_an_agent_hears_that_its_own_dispute_lost(bench, alice, worker, prompt):
    bench.actions.act(RETRIES, "dispute", {"claim": "Never retry"}, by=worker)
    assert prompt() == ""
    bench.actions.act(Address("issue", RETRIES.path), "decide", {"position": "p1"}, by=alice)
    assert "is settled again" in prompt()
    assert prompt() == ""


def test_one_that_saw_only_a_title_hears_nothing(bench, work, worker, hook, card):
    card("essay", "Long. " * 5000)
    assert "- essay" in hook("SessionStart", by=worker)
    card("essay", "Short.")
    assert (hook("UserPromptSubmit", by=worker), bench.inboxes.read(work, limit=5)) == ("", [])


def test_what_does_not_fit_comes_with_the_next_prompt(hook, card, worker):
    for number in range(4):
        card(f"release {number}", "Short.")
    hook("SessionStart", by=worker)
    for number in range(4):
        card(f"release {number}", "长" * (1000 if number else 5000))
    told = [hook("UserPromptSubmit", by=worker) for _ in range(4)]
    assert [text.count("has changed") for text in told] == [2, 1, 1, 0]
    assert "too long to show" in "".join(told) and max(len(text.encode()) for text in told) < 10_000


def test_a_manager_gets_one_item_and_a_correction_alone_wakes_nobody(
    bench, alice, work, card, prompt, subjects, monkeypatch
):
    monkeypatch.setattr(wakeups, "_QUIET_SECONDS", 0)
    wakes = bench.watcher._wakeups
    card(RETRIES.path, "Retry once.")
    assert (len(subjects()), wakes.due([work])) == (1, [])
    set_manager(bench.metas, "", work, reason="", by=alice)
    card(RETRIES.path, "Retry thrice.")
    assert (len(subjects()), wakes.due([work])) == (2, [work])


@pytest.mark.slow
def test_corrections_survive_a_restart_in_a_work_and_outside(instance):
    def hear(bench, event, by):
        return bench.hooks.handle("claude", {"hook_event_name": event, "session_id": by.work or "outside"}, by=by)

    with instance.workbench() as bench:
        owner = bench.accounts.owner(None)
        agents = [owner, replace(owner, work=bench.works.create("Release", by=owner).id)]
        bench.metas.write(RETRIES, Write(body="Twice.", fields={"pinned": True}), create=True, by=owner)
        assert all("Twice." in hear(bench, "SessionStart", agent) for agent in agents)
        bench.metas.write(RETRIES, Write(body="Once."), create=False, by=owner)
    for is_news in (True, False):
        with instance.workbench() as bench:
            assert ["Once." in hear(bench, "UserPromptSubmit", agent) for agent in agents] == [is_news] * 2
            assert len(bench.inboxes.read(agents[1].work, limit=5)) == 1


def test_a_card_that_goes_stale_is_told_once(bench, alice, shop, hook, worker, subjects):
    def commit(text):
        (shop / "retry.py").write_text(text)
        git(shop, "add", ".")
        git(shop, "commit", "-m", "Retry")
        bench.anchors.check()

    commit("TRIES = 2\n")
    bench.projects.at(shop)
    card = Write(body="Twice.", fields={"anchors": ["retry.py"], "pinned": True})
    bench.metas.write(Address("card", "shop/retries"), card, create=True, by=alice)
    assert "Twice." in hook("SessionStart", by=worker)
    commit("TRIES = 3\n")
    assert "retry.py changed" in hook("UserPromptSubmit", by=worker)
    assert hook("UserPromptSubmit", by=worker) == ""
    assert subjects() == ["Correction: card shop/retries may be out of date"]


def test_a_resumed_agent_is_briefed_again_and_corrected_on_what_it_still_holds(bench, alice, hook, worker, prompt):
    bench.metas.remove(RETRIES, by=alice)
    told = hook("SessionStart", source="resume", by=worker)
    assert "was deleted" in told and "# Goal" in told
    assert prompt() == ""
