from dataclasses import replace

import pytest

from memorytalk.errors import Conflict, Forbidden, Proposed
from memorytalk.knowledge.metas import hand_edits
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.paths import Address
from tests.knowledge.metas.desk import Desk

CARD = "shop/retries"


@pytest.fixture
def person(bench, alice):
    return Desk(bench, alice)


@pytest.fixture
def agent(bench, alice):
    return Desk(bench, replace(alice, through_agent=True, program="claude"))


@pytest.fixture
def shop(bench, tmp_path, alice, agent):
    (folder := tmp_path / "shop").mkdir()
    bench.projects.link("shop", bench.projects.at(folder), by=alice)
    return Desk(bench, replace(agent.by, directory=str(folder)))


def card(bench, path=CARD):
    found = bench.metas.read(Address("card", path))
    return found.body.strip(), found.standing


def decide(desk, choose, path=CARD):
    return desk.bench.meta_writer.decide(path, DecisionRequest(choose=choose), by=desk.by)


def queue(person):
    return person.bench.review.page(limit=50, by=person.by).items


def rule(person, ruling):
    (item,) = queue(person)
    return person.bench.review.act(item.id, ruling, base_rev=item.rev, by=person.by)


def test_an_agents_card_is_unreviewed_and_its_own_until_it_is_kept(bench, person, agent):
    agent.put("card", CARD, body="Retry twice.")
    agent.edit("card", CARD, "Retry thrice.", unreviewed=None)
    person.edit("card", CARD, tags=["pay"])
    assert card(bench) == ("Retry thrice.", "unreviewed")
    assert (
        "unreviewed, by alice's claude" in bench.brief_requests.for_query("thrice", directory=None, by=person.by).text
    )
    assert bench.stories.why(CARD, by=person.by).revisions[0].by == "alice's claude"
    with pytest.raises(Forbidden):
        rule(agent, "keep")
    assert rule(person, "keep").kind == "card"
    assert (card(bench), queue(person)) == (("Retry thrice.", "settled"), [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "attempt",
    [
        lambda agent: agent.edit("card", CARD, "Never retry."),
        lambda agent: agent.edit("card", CARD, pinned=True),
        lambda agent: agent.edit("card", CARD, "Never.", unreviewed={"by": "alice"}),
        lambda agent: agent.remove("card", CARD),
        lambda agent: agent.move("card", CARD, "attic/"),
        lambda agent: agent.remove("issue", CARD),
        lambda agent: agent.edit("issue", CARD, decision=None),
        lambda agent: agent.remove("origin", "contract"),
        lambda agent: agent.move("origin", "contract", "attic/"),
        lambda agent: agent.revert(agent.log("card", CARD)[0].sha),
        lambda agent: agent.act("decide", CARD, position="p1", card="shop/other"),
        lambda agent: decide(agent, "Never retry."),
    ],
)
def test_an_agents_attempt_on_what_is_settled_waits_as_a_proposal(bench, person, agent, attempt):
    decide(person, "Retry twice.")
    person.put("origin", "contract", content=b"\xff\x00")
    before = bench.metas.repository.head.commit
    with pytest.raises(Proposed, match="stands as it was"):
        attempt(agent)
    assert bench.metas.repository.head.commit == before
    assert rule(person, "keep").by == "alice's claude"
    assert bench.metas.repository.head.commit != before


def test_a_proposal_does_not_undo_a_later_edit(bench, person, agent):
    person.put("card", CARD, body="Twice.")
    for _ in range(2):
        with pytest.raises(Proposed):
            agent.edit("card", CARD, "Never.")
    assert "+Never." in queue(person)[0].text
    person.edit("card", CARD, "Thrice.")
    with pytest.raises(Conflict, match="changed since this was proposed"):
        rule(person, "keep")
    rule(person, "discard")
    assert (card(bench), queue(person)) == (("Thrice.", "settled"), [])


def test_an_agents_hand_edit_is_a_proposal_too(bench, person, agent):
    person.put("card", CARD, body="Twice.")
    (bench.metas.checkout.folder / f"{CARD}.card/readme.md").write_text("Never.")
    assert "stands as it was" in hand_edits.commit(bench.metas, by=agent.by).refused[0].problem
    assert card(bench) == ("Twice.", "settled")


@pytest.mark.parametrize(("ruling", "left"), [("keep", ["settled"]), ("discard", [])])
def test_a_decision_and_its_card_are_reviewed_as_one(bench, person, agent, ruling, left):
    decide(agent, "Retry twice.")
    assert rule(person, ruling).kind == "decision"
    assert [card(bench)[1] for _ in left] == left
    assert bench.metas.repository.head.has(Address("card", CARD)) == bool(left)
    assert queue(person) == []


def test_only_a_person_ends_a_persons_dispute(bench, person, shop):
    decide(shop, "Retry twice.")
    person.act("dispute", CARD, claim="Retry once.")
    shop.act("dispute", CARD, claim="Retry thrice.")
    with pytest.raises(Proposed):
        shop.remove("card", CARD)
    bench.projects.change("shop", agents_settle=True, by=person.by)
    with pytest.raises(Proposed, match="person's dispute"):
        shop.act("decide", CARD, position="p1")
    assert card(bench)[1] == "disputed"


def test_agents_settle_only_in_a_project_that_allows_it(bench, person, shop):
    with pytest.raises(Forbidden):
        bench.projects.change("shop", agents_settle=True, by=shop.by)
    bench.projects.change("shop", agents_settle=True, by=person.by)
    for path in (CARD, "team/style"):
        decide(person, "Twice.", path)
    decide(shop, "Thrice.")
    assert card(bench) == ("Thrice.", "settled")
    with pytest.raises(Proposed):
        decide(shop, "Thrice.", "team/style")


def test_an_agents_card_is_kept_to_its_project_unless_it_says_otherwise(bench, person, shop, tmp_path):
    shop.put("card", "ovens", body="Preheat the oven.")
    shop.put("card", "doors", body="Close the oven.", fields={"project": "*"})
    (elsewhere := tmp_path / "bank").mkdir()
    bench.projects.at(elsewhere)
    for directory, paths in ((shop.by.directory, {"ovens", "doors"}), (str(elsewhere), {"doors"})):
        assert {
            item.path for item in bench.brief_requests.for_query("oven", directory=directory, by=person.by).items
        } == paths


def test_an_agent_erases_no_memory_that_is_settled_or_a_teammates(bench, person, agent):
    typed = bench.memory_actions.remember("Mondays are quiet.", shared=True, by=person.by)
    anothers = bench.memory_actions.remember("Fridays are not.", shared=True, by=replace(agent.by, name="admin"))
    assert [item.id for item in queue(person)] == [anothers.id]
    for memory in (typed, anothers):
        with pytest.raises(Forbidden):
            bench.memories.delete(memory.id, by=agent.by)
    bench.memories.delete(typed.id, by=replace(agent.by, through_omp=True))
