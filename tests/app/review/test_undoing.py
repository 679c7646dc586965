"""Nothing that someone wrote is lost to one ruling, and everyone who had a hand in a change is named."""

from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Conflict, Forbidden, Proposed
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.store import Metas
from tests.knowledge.metas.desk import Desk

CARD = "shop/retries"


@pytest.fixture
def work(bench, alice):
    return bench.works.create("Tame the retries", by=alice).id


@pytest.fixture
def agent(bench, alice, work):
    return Desk(bench, replace(alice, through_agent=True, program="claude", work=work))


@pytest.fixture
def reviewer(bench):
    return Desk(bench, bench.accounts.owner("admin"))


@pytest.fixture
def proposal(bench, reviewer, agent):
    decide(reviewer, "Twice")
    reviewer.edit("card", CARD, forbid=["retry_once"])
    with pytest.raises(Proposed):
        decide(agent, "Once")
    return queue(reviewer)[0]


@pytest.fixture
def tool(alice):
    return replace(alice, through_agent=True, through_omp=True)


@pytest.fixture
def overwritten(bench, alice, tool):
    typed = bench.memory_actions.remember("Deploy on Tuesdays.", tags=["deploy"], by=alice)
    for text in ("Deploy on Fridays.", "Deploy at will."):
        edited = bench.memories.update(typed.id, content=text, tags=["yolo"], by=tool)
    return edited


def decide(desk, choose):
    return desk.bench.meta_writer.decide(CARD, DecisionRequest(choose=choose), by=desk.by)


def queue(desk, **options):
    return desk.bench.review.page(limit=50, by=desk.by, **options).items


def rule(desk, item, ruling):
    return desk.bench.review.act(item.id, ruling, by=desk.by)


def decisions(bench):
    return [(each.claim, each.by, each.unreviewed) for each in bench.reports.report("1d", by=SYSTEM).decisions]


def test_a_discarded_proposal_keeps_its_text_and_its_work_is_told(bench, reviewer, proposal, work):
    rule(reviewer, proposal, "discard")
    assert (queue(reviewer), bench.review.count_changes()) == ([], 0)
    assert [(item.text, item.discarded_by) for item in queue(reviewer, discarded=True)] == [(proposal.text, "admin")]
    assert [proposal.id in item.subject for item in bench.inboxes.read(work, limit=9)] == [True]
    with pytest.raises(Conflict, match="has discarded"):
        rule(reviewer, proposal, "keep")
    rule(reviewer, proposal, "restore")
    rule(reviewer, proposal, "keep")
    assert reviewer.read("card", CARD).body == "Once"


def test_undoing_an_accepted_proposal_puts_it_back_in_the_queue(reviewer, proposal):
    for _ in range(2):
        kept = rule(reviewer, proposal, "keep")
        assert (reviewer.read("card", CARD).body, queue(reviewer)) == ("Once", [])
        assert "no longer forbids: retry_once" in kept.warnings[0]
        reviewer.revert(kept.commit)
        assert reviewer.read("card", CARD).fields["forbid"] == ["retry_once"]
        assert [(item.id, "+Once" in item.text) for item in queue(reviewer)] == [(proposal.id, True)]


def test_an_accepted_proposal_is_credited_to_the_agent_and_the_reviewer(bench, reviewer, proposal):
    rule(reviewer, proposal, "keep")
    both, story = "alice's claude, kept by admin", bench.stories.why(CARD, by=reviewer.by)
    assert (story.decisions[-1].by, story.revisions[-1].by) == (both, both)
    assert reviewer.log("card", CARD)[0].proposed_by == "alice's claude"
    assert (decisions(bench)[-1], bench.reports.report("1d", by=SYSTEM).changed_cards[0].by) == (
        ("Once", both, False),
        both,
    )


def test_the_report_says_what_became_of_an_agents_decision(bench, reviewer, agent):
    decide(agent, "Once")
    assert bench.reports.report("1d", by=SYSTEM).new_cards[0].by == "alice's claude"
    for ruling, listed in (("discard", []), ("keep", [("Once", "alice's claude, kept by admin", False)])):
        assert decisions(bench) == [("Once", "alice's claude", True)]
        ruled = rule(reviewer, queue(reviewer)[0], ruling)
        assert decisions(bench) == listed
        reviewer.revert(ruled.commit)


def test_discarding_a_tools_edit_brings_back_what_the_person_typed(bench, alice, overwritten):
    (item,) = queue(owner := Desk(bench, alice))
    assert (item.text, item.replaces) == ("Deploy at will.", "Deploy on Tuesdays.")
    rule(owner, item, "discard")
    back = bench.memories.get(item.id, by=alice)
    assert (back.content, back.tags, back.review) == ("Deploy on Tuesdays.", ["deploy"], "kept")


def test_a_persons_text_outlasts_an_agent_and_a_keep_that_was_undone(bench, alice, overwritten):
    with pytest.raises(Forbidden):
        bench.memories.delete(overwritten.id, by=replace(alice, through_agent=True))
    for action in ("keep", "unkeep", "erase"):
        bench.review.act(overwritten.id, action, by=alice)
    assert bench.memories.get(overwritten.id, by=alice).content == "Deploy on Tuesdays."


def test_a_persons_rewording_of_an_agents_memory_is_theirs(bench, alice, tool):
    found = bench.memory_actions.remember("Deploy daily.", by=tool)
    bench.memory_actions.edit(found.id, content="Deploy on Tuesdays.", by=alice)
    assert bench.memories.update(found.id, content="Never deploy.", by=tool).earlier_content == "Deploy on Tuesdays."


def test_the_earlier_text_is_not_shared_and_can_be_erased(bench, alice, overwritten):
    bench.eraser.erase("tuesdays", by=alice)
    assert "Tuesdays" not in bench.memories.get(overwritten.id, by=alice).earlier_content
    with pytest.raises(Conflict, match="nobody has reviewed"):
        bench.memories.update(overwritten.id, shared=True, by=alice)
    bench.review.act(overwritten.id, "keep", by=alice)
    assert bench.memories.update(overwritten.id, shared=True, by=alice).earlier_content is None


def test_keeping_all_is_one_commit_and_reads_each_card_a_fixed_number_of_times(
    bench, reviewer, agent, work, monkeypatch
):
    reads, read = [], Metas.read
    monkeypatch.setattr(Metas, "read", lambda self, address: reads.append(address) or read(self, address))

    def reads_for_each(count):
        for number in range(count):
            agent.write("card", f"shop/{count}-{number}", "A fact.")
        reads.clear()
        done = bench.review.rule_on_all(work, "keep", by=reviewer.by).done
        assert (len(done), len({item.commit for item in done}), queue(reviewer)) == (count, 1, [])
        return len(reads) / count

    assert reads_for_each(2) == reads_for_each(12)


def test_keeping_all_goes_on_after_a_refusal(bench, reviewer, agent, proposal, work):
    for name in ("timeouts", "pauses"):
        agent.write("card", f"shop/{name}", "Five seconds.")
    reviewer.by_hand("shop/pauses.card/readme.md", "Being edited.")
    bench.memory_actions.remember("Staging is slow.", by=agent.by)
    reviewer.edit("card", CARD, "Thrice.")
    rulings = bench.review.rule_on_all(work, "keep", by=reviewer.by)
    assert sorted(item.kind for item in rulings.done) == ["card", "memory"]
    assert len(rulings.refused) == 2
    assert "hand edit" in rulings.refused[0] and "changed since this was proposed" in rulings.refused[1]


@pytest.mark.parametrize("ruling", ["keep", "discard"])
def test_one_revert_undoes_a_ruling_on_all(bench, reviewer, agent, work, ruling):
    decide(agent, "Once")
    agent.write("card", "shop/timeouts", "Five seconds.")
    done = bench.review.rule_on_all(work, ruling, by=reviewer.by).done
    assert (queue(reviewer), len(decisions(bench))) == ([], ruling == "keep")
    reviewer.revert(done[0].commit)
    assert sorted(item.kind for item in queue(reviewer)) == ["card", "decision"]
