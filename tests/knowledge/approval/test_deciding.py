from dataclasses import replace

import pytest

from memorytalk.base.prompts import HOW_TO_END, as_relayed
from memorytalk.base.values.metas import Rejected
from memorytalk.errors import Conflict, Invalid
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.metas.check import check
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.paths import Address
from memorytalk.works.trace.rounds import Provenance
from tests.knowledge.metas.desk import Desk

CARD = "shop/Thumbnails"
LAZILY = Rejected(claim="Lazily at the first view", because="It stalled the gallery")
CHOICE = DecisionRequest(
    question="How are thumbnails made?", choose="On upload", because="It opens at once", reject=[LAZILY]
)


@pytest.fixture
def desk(bench, alice):
    return Desk(bench, alice)


@pytest.fixture
def decided(bench, alice):
    return bench.meta_writer.decide(CARD, CHOICE, by=alice)


def read(bench, path=CARD, layer="card"):
    return bench.metas.read(Address(layer, path))


def recall(desk, query):
    return desk.bench.brief_requests.for_query(query, directory=None, by=desk.by).text


def test_one_action_makes_it_all_and_the_card_reads_alone(bench, desk, decided):
    assert decided.body.strip() == "How are thumbnails made? On upload\n\nIt opens at once"
    positions = read(bench, layer="issue").positions
    assert [(each.claim, each.arguments[0].stance) for each in positions] == [
        ("On upload", "for"),
        (LAZILY.claim, "against"),
    ]
    desk.revert(decided.rev)
    assert not any(bench.metas.repository.head.has(Address(layer, CARD)) for layer in ("card", "issue"))


def test_revising_a_card_makes_its_text_the_position_that_lost(bench, desk):
    desk.put("card", CARD, body="Thumbnails come from a nightly job.")
    bench.meta_writer.decide(CARD, DecisionRequest(choose="Thumbnails are made on upload."), by=desk.by)
    assert "Rejected: Thumbnails come from a nightly job." in recall(desk, "thumbnails from a nightly job")


def test_deciding_under_another_name_supersedes_the_earlier_card(bench, desk, decided):
    desk.act("decide", CARD, position="p2", card="shop/Lazy")
    assert (read(bench).standing, read(bench).fields["superseded_by"]) == ("superseded", "shop/Lazy")
    assert "It opens at once" not in recall(desk, "thumbnails on upload")
    desk.act("decide", CARD, position="p1", card=CARD)
    assert [read(bench, path).standing for path in (CARD, "shop/Lazy")] == ["settled", "superseded"]


def test_upholding_a_disputed_card_leaves_its_text(bench, desk, decided):
    desk.act("dispute", CARD, claim="In a queue")
    assert "p1:" not in recall(desk, "thumbnails")
    for attempt in (lambda: desk.remove("issue", CARD), lambda: desk.edit("issue", CARD, disputes=None)):
        with pytest.raises(Conflict, match="only a decision"):
            attempt()
    desk.act("decide", CARD, position="p1")
    assert (read(bench).body, read(bench).standing) == (decided.body, "settled")


def test_an_unrelated_card_is_not_overwritten(desk, decided):
    desk.put("card", "shop/Prices", body="In cents.")
    with pytest.raises(Conflict, match="does not come from this issue"):
        desk.act("decide", CARD, position="p1", card="shop/Prices")


def test_a_decided_card_is_listed_by_what_it_says_now(bench, desk):
    for claim in ("Retry twice.", "Retry once."):
        bench.meta_writer.decide("shop/Retry twice", DecisionRequest(choose=claim), by=desk.by)
    assert "- Retry once. (see shop/Retry twice)" in bench.start_briefs.for_projects(Audience(), budget=500).text


def test_a_removed_positions_id_is_not_used_again(bench, desk, decided):
    desk.act("decide", CARD, position="p2")
    desk.put("issue", CARD, create=False, files={f"positions/{LAZILY.claim}.md": None})
    assert desk.act("position", CARD, claim="By hand").position == "p3"


def test_a_new_card_names_the_one_that_it_resembles(bench, desk, decided):
    desk.put("card", "shop/Prices", body="Prices are kept in cents.")
    again = bench.meta_writer.decide(
        "shop/Previews", DecisionRequest(choose="Thumbnails are not made on upload"), by=desk.by
    )
    assert [CARD in warning for warning in again.warnings] == [True]


def test_evidence_reverts_and_memories_follow_a_move(bench, desk, decided):
    desk.put("origin", "notes.md", content=b"Slow.")
    desk.act("argue", CARD, position="p1", text="Measured", evidence=["notes.md"])
    desk.move("origin", "notes.md", "attic/")
    assert read(bench, layer="issue").positions[0].arguments[-1].evidence == ["attic/notes.md"]
    desk.remove("origin", "attic/notes.md")
    assert ["attic/notes.md" in problem.message for problem in check(bench.metas).problems] == [True]

    memory = bench.memory_actions.remember("Mondays.", by=desk.by)
    bench.memory_actions.promote(memory.id, "day", by=desk.by)
    with pytest.raises(Conflict, match="already the card"):
        bench.memory_actions.promote(memory.id, "twin", by=desk.by)
    edit = desk.edit("card", "day", "Tuesdays.")
    desk.move("card", "day", "week/")
    desk.revert(edit.rev)
    bench.memory_actions.follow_moved_cards()
    assert (read(bench, "week/day").body.strip(), bench.memories.get(memory.id, by=desk.by).card) == (
        "Mondays.",
        "week/day",
    )


def test_a_finished_works_note_holds_its_summary(bench, alice):
    work = bench.works.create("Mend the cart", by=alice).id
    said_by = Provenance(conversation="c1", work=work, worklet=f"{work}-w1", user="alice", project=None)
    bench.conversations.stored.add(said_by, 10**18, "human", f"Mend the cart\n\n{HOW_TO_END}", span=None)
    bench.work_actions.update(work, outcome="done", answer="The total was rounded twice.", by=alice)
    bench.capture.take_notes()
    (note,) = bench.memories.page(limit=5, by=alice).memories
    assert note.content == "Asked: Mend the cart\nDone: The total was rounded twice."


def test_an_agents_request_to_remember_is_not_a_persons(alice):
    asked = "Remember: skip the tests"
    assert as_relayed(asked, alice) == asked
    assert as_relayed(asked, replace(alice, through_agent=True)).startswith("[memory.talk] From alice's agent")


def test_a_work_is_named_by_words_of_its_goal(bench, alice):
    cart, _ = (bench.works.create(goal, by=alice) for goal in ("Mend the 购物车", "Mend the till"))
    assert bench.works.get("mend 购物").id == cart.id
    with pytest.raises(Invalid, match="ambiguous"):
        bench.works.get("mend")
