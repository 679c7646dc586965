from dataclasses import replace

import pytest

from memorytalk.app.agent_control.wakeups import Wakeups
from memorytalk.knowledge.briefing.messages import Messages
from tests.support import wait_until


@pytest.fixture
def wakeups(instance, bench):
    db = bench.stores.databases["works"]
    return Wakeups(db, Messages(db, bench.inbox), instance.settings.wake_limit)


def test_a_burst_of_news_is_typed_as_one_prompt(server, shop):
    api = server.client()
    work = api.works.create("Ship").id
    api.works.tell(work, "Old news")
    api.worklets.attach(work, f"claude://{shop}")
    for number in range(3):
        api.works.tell(work, f"News {number}")

    wake, *_ = wait_until(lambda: api.worklets.rounds(work, "w1"), "the wake")
    assert wake.text.startswith("[memory.talk]")
    assert [line.strip("> ") for line in wake.text.splitlines() if ">" in line] == ["News 0", "News 1", "News 2"]


@pytest.mark.slow
def test_waking_stops_at_the_limit_until_a_person_writes(bench, alice, work, shop, wakeups):
    agent = replace(alice, work=work, worklet=bench.worklets.open(work, f"claude://{shop}", by=alice).id)
    witness = bench.works.create("Is never at its limit", by=alice).id

    def is_due_after(prompt):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": prompt}
        bench.hooks.handle("claude", payload, by=agent)
        for each in (work, witness):
            bench.works.tell(each, "More", by=alice)
        return work in wait_until(lambda: wakeups.due([work, witness]))

    for _ in range(2):
        bench.works.tell(work, "News", by=alice)
        wakeups.woke(work, wake := wakeups.compose(work))
    assert "not be woken again" in wake.text
    assert not is_due_after(wake.text)
    assert is_due_after("Go on")


@pytest.mark.slow
def test_a_work_can_turn_waking_off(server, shop):
    api = server.client()
    quiet, witness = (api.works.create(goal).id for goal in ("Quiet", "Witness"))
    server.cli("work", "set", quiet, "--no-wake")
    for work in (quiet, witness):
        api.worklets.attach(work, f"claude://{shop}")
    for work in (quiet, witness):
        assert api.worklets.wait(work, seconds=30).state == "idle"
        api.works.tell(work, "News")

    wait_until(lambda: api.worklets.rounds(witness, "w1"), "the other work's wake")
    assert api.worklets.rounds(quiet, "w1") == []


def test_a_flood_is_cut_short_and_not_told_twice(bench, alice, work, wakeups):
    for number in range(25):
        bench.works.tell(work, f"News {number}", by=alice)
    wakeups.woke(work, wake := wakeups.compose(work))
    assert "5 more are in the `inbox` tool" in wake.text
    assert wakeups.compose(work) is None
