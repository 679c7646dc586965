from dataclasses import replace

import pytest

from memorytalk.errors import Exists, Forbidden, Invalid
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write


def waiting(bench, by):
    return [memory.content for memory in bench.review.pending_memories(limit=50, by=by).memories]


def files_with(instance, word):
    return {
        file.name.removesuffix("-wal") for file in instance.home.glob("*.db*") if word.encode() in file.read_bytes()
    }


def test_the_queue_has_what_agents_kept_but_nothing_retired_or_private_to_another(bench, alice, bob, find):
    bench.memories.mark(find("Old.").id, replaced_by=find("New.").id)
    bench.memory_actions.remember("A person's.", by=alice)
    bench.memory_actions.remember("An agent's.", by=replace(alice, through_agent=True))
    assert (waiting(bench, alice), waiting(bench, bob)) == (["New.", "An agent's."], ["New."])


def test_a_promoted_card_cites_the_memory_and_its_round(bench, alice, find):
    found = find("Retry twice.")
    assert len(bench.review.act(found.id, "promote", path="retries", by=alice).warnings) == 1
    assert bench.metas.read(Address("card", "retries")).fields["sources"] == [f"memory:{found.id}", "round:1"]
    assert waiting(bench, alice) == []


@pytest.mark.parametrize(("content", "claims"), [("Retry twice.", ["Retry twice."]), ("How often?", [])])
def test_an_issue_takes_a_finding_as_its_position_or_its_question(bench, alice, find, content, claims):
    found = find(content)
    bench.review.act(found.id, "issue", path="retries", by=alice)
    issue = bench.metas.read(Address("issue", "retries"))
    assert [position.claim for position in issue.positions] == claims
    assert content in issue.fields["question"]
    assert f"memory:{found.id}, round:1" in issue.body


def test_erasing_a_finding_brings_back_what_it_retired(bench, alice, find):
    old, new = find("Old."), find("Wrong.")
    bench.memories.mark(old.id, replaced_by=new.id)
    bench.review.act(new.id, "erase", by=alice)
    assert waiting(bench, alice) == ["Old."]


def test_a_refused_review_leaves_the_memory_waiting(bench, alice, find, write_card):
    found, card = find("Retry twice."), write_card("retries", "Never.")
    for action, given in [("edit", {}), ("promote", {}), ("issue", {}), ("dispute", {}), ("erase", {"path": "a"})]:
        with pytest.raises(Invalid):
            bench.review.act(found.id, action, **given, by=alice)
    with pytest.raises(Exists):
        bench.review.act(found.id, "promote", path=card.path, by=alice)
    with pytest.raises(Forbidden, match="Only a person"):
        bench.review.act(found.id, "keep", by=replace(alice, proof="worklet"))
    assert waiting(bench, alice) == ["Retry twice."]


def test_a_kept_memory_that_an_agent_rewrites_waits_again(bench, alice, find):
    kept = bench.review.act(find("Retry twice.").id, "keep", by=alice)
    bench.memory_actions.edit(kept.id, content="Never retry.", by=replace(alice, proof="tool", through_omp=True))
    assert waiting(bench, alice) == ["Never retry."]


@pytest.mark.parametrize(("action", "text"), [("edit", "Something else."), ("erase", None)])
def test_editing_or_erasing_takes_the_quote_and_leaves_the_round(instance, bench, alice, find, action, text):
    bench.review.act(find("Use it.", quote="use quokkafjord").id, action, text=text, by=alice)
    assert files_with(instance, "okkafjord") - {"index.db"} == {"worktrace.db"}


def test_deleting_with_the_round_leaves_its_words_in_no_database(instance, bench, alice, find):
    found = find("Use quokkafjord.", quote="use quokkafjord")
    bench.memories.mark(find("Another finding.", quote="other").id, round=found.round, quote=found.quote)
    bench.documents.catch_up()
    assert files_with(instance, "okkafjord") == {"worktrace.db", "memories.db", "index.db"}
    bench.memory_deletion.forget(found.id, with_round=True, by=alice)
    assert bench.search("another finding", limit=5, by=alice).hits
    assert files_with(instance, "okkafjord") == set()


@pytest.mark.slow
def test_only_a_person_who_can_see_a_round_may_blank_it(bench, alice, bob, find):
    found = find("Mine.", work=None)
    bench.memory_actions.edit(found.id, shared=True, by=alice)
    for by in (bob, replace(alice, proof="worklet")):
        with pytest.raises(Forbidden, match="may blank"):
            bench.memory_deletion.forget(found.id, with_round=True, by=by)
    assert waiting(bench, alice) == ["Mine."]


def test_pages_of_the_queue_mix_kinds_and_miss_nothing(bench, alice, find):
    for number in range(3):
        find(f"Finding {number}.")
        card = Address("card", f"Card {number}")
        bench.metas.write(card, Write(body="A fact."), create=True, by=replace(alice, through_agent=True))
    pages = [bench.review.page(limit=2, offset=offset, by=alice) for offset in (0, 2, 4)]
    assert [page.total for page in pages] == [6, 6, 6]
    assert len({item.id for page in pages for item in page.items}) == 6
