from dataclasses import replace

import pytest

from memorytalk.memories.drafts import Draft
from memorytalk.metas.store import Write
from memorytalk.recall.selection import Audience
from memorytalk.workbench.operations import recall, update_work, work_brief


@pytest.fixture
def act(bench, alice):
    return lambda layer, action, path, **fields: bench.actions.act(
        bench.metas.address(layer, path), action, fields, by=alice
    )


def told(bench, prompt, work=None):
    return bench.briefs.for_prompt(prompt, Audience("alice", work=work), (), budget=800)


def test_a_disputed_card_is_recalled_with_both_positions_until_it_is_decided(bench, card, act):
    card("retries", "Payments retry twice")
    act("card", "dispute", "retries", claim="Never try again; it double-charges")
    brief = told(bench, "do payments retry?")
    assert [item.standing for item in brief.items] == ["disputed"]
    assert "> Payments retry twice" in brief.text and "> p2: Never try again" in brief.text

    act("issue", "decide", "retries", position="p1")
    brief = told(bench, "do payments retry?")
    assert [item.standing for item in brief.items] == ["settled"] and "Never" not in brief.text


def test_proposing_a_position_that_lost_gets_the_decision_and_the_argument(bench, alice, act):
    bench.metas.write(bench.metas.address("issue", "settings"), Write(), create=True, by=alice)
    for claim in ("Environment variables only", "Keep a YAML config file"):
        act("issue", "position", "settings", claim=claim)
    act("issue", "argue", "settings", position="p2", stance="against", text="Secrets end up in git")
    prompt = "Let's add a YAML config file"
    assert told(bench, prompt).items == []

    act("issue", "decide", "settings", position="p1")
    text = told(bench, prompt).text
    assert "Decided instead: Environment variables only" in text and "Because: Secrets end up in git" in text
    assert told(bench, "Rename the logger").items == []

    act("issue", "decide", "settings", position="p2")
    assert told(bench, prompt).items == []


def test_a_dropped_work_warns_later_ones_with_a_similar_goal(bench, alice):
    dropped = bench.works.create("Move the session cache to Memcached", by=alice).id
    update_work(bench, dropped, outcome="dropped", reason="Eviction logged people out", by=alice)
    similar, other = (bench.works.create(goal, by=alice).id for goal in ("Use Memcached for sessions", "Fix the logo"))

    brief = work_brief(bench, similar)
    assert [(item.id, item.standing) for item in brief.items] == [(dropped, "dropped")]
    assert "Tried and dropped, because: Eviction logged people out" in brief.text
    assert work_brief(bench, other).items == []
    for proof, expected in (("owner", [dropped]), ("tool", [])):
        asked = recall(bench, "Memcached sessions", directory=None, by=replace(alice, proof=proof))
        assert [item.id for item in asked.items] == expected
    update_work(bench, dropped, status="running", by=alice)
    assert work_brief(bench, similar).items == []


def test_findings_stay_in_their_tree_until_the_work_is_done_or_they_are_reviewed(bench, alice):
    root = bench.works.create("Root", by=alice).id
    finder, sibling = (bench.works.create("Part", parent=root, by=alice).id for _ in range(2))
    stranger = bench.works.create("Elsewhere", by=alice).id
    first, second, retired = (
        bench.memories.add(
            Draft(content=f"The zeppelin {fact}", work=finder, shared=True, review="pending"), by=alice
        ).id
        for fact in ("leaks", "is red", "is blue")
    )
    bench.memories.mark(retired, replaced_by=second)

    def given(work):
        return {item.id: item.standing for item in told(bench, "the zeppelin", work).items}

    assert (given(sibling), given(stranger)) == (dict.fromkeys([first, second], "unreviewed"), {})
    assert len(bench.search("zeppelin", limit=9).hits) == 3
    bench.memories.mark(first, review="kept")
    assert given(stranger) == {first: "settled"}
    update_work(bench, finder, outcome="dropped", by=alice)
    assert given(stranger) == {first: "settled"}
    update_work(bench, finder, outcome="done", by=alice)
    assert given(stranger) == {first: "settled", second: "unreviewed"}
