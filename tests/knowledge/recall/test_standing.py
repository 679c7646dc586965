from dataclasses import replace

import pytest

from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.store import Write


@pytest.fixture
def act(bench, alice):
    return lambda layer, action, path, **fields: bench.actions.act(
        bench.metas.address(layer, path), action, fields, by=alice
    )


def told(bench, prompt, work=None):
    return bench.additions.for_prompt(prompt, Audience("alice", work=work), (), budget=800)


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
    bench.work_actions.update(dropped, outcome="dropped", reason="Eviction logged people out", by=alice)
    similar, other = (bench.works.create(goal, by=alice).id for goal in ("Use Memcached for sessions", "Fix the logo"))

    brief = bench.brief_requests.for_work(similar)
    assert [(item.id, item.standing) for item in brief.items] == [(dropped, "dropped")]
    assert "Tried and dropped, because: Eviction logged people out" in brief.text
    assert bench.brief_requests.for_work(other).items == []
    for proof, expected in (("owner", [dropped]), ("tool", [])):
        asked = bench.brief_requests.for_query("Memcached sessions", directory=None, by=replace(alice, proof=proof))
        assert [item.id for item in asked.items] == expected
    bench.work_actions.update(dropped, status="running", by=alice)
    assert bench.brief_requests.for_work(similar).items == []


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
    bench.work_actions.update(finder, outcome="dropped", by=alice)
    assert given(stranger) == {first: "settled"}
    bench.work_actions.update(finder, outcome="done", by=alice)
    assert given(stranger) == {first: "settled", second: "unreviewed"}
