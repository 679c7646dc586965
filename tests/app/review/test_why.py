from dataclasses import replace

import pytest

from memorytalk.errors import NotFound
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write

CARD, ISSUE = Address("card", "retries"), Address("issue", "retries")


@pytest.fixture
def promoted(bench, alice, bob, find, work):
    """A finding that became a card, which bob's agent was then given."""
    found = find("Retry payments twice.")
    bench.review.act(found.id, "promote", path=CARD.path, by=alice)
    brief = bench.brief_requests.for_query("retry payments", directory=None, budget=None, by=bob)
    bench.receipts.record(
        Recipient(agent="codex", conversation="c", user="bob", work=work, worklet=None), "prompt", brief
    )
    return found


def test_the_story_keeps_overturned_decisions_and_follows_moves(bench, alice, bob, find, work, promoted):
    bench.review.act(find("Never retry.", quote="it charged twice", contradicts=CARD.path).id, "dispute", by=bob)
    assert bench.stories.why(CARD.path, by=bob).standing == "disputed"
    bench.actions.act(ISSUE, "decide", {"position": "p1"}, by=alice)
    bench.actions.act(CARD, "dispute", {"claim": "Retry once."}, by=bob)
    bench.actions.act(ISSUE, "argue", {"position": "p1", "stance": "against", "text": "Double charges."}, by=bob)
    bench.actions.act(ISSUE, "decide", {"position": "p3", "verdict": "Safer."}, by=bob)
    move(bench.metas, CARD, "shop/retries", by=alice)
    move(bench.metas, ISSUE, "shop/how often", by=alice)

    story = bench.stories.why("shop/retries", by=bob)
    assert story == bench.stories.why(CARD.path, by=bob)
    assert (story.standing, story.body) == ("settled", "Retry once.\n\nSafer.")
    assert [(each.by, each.claim) for each in story.decisions] == [("alice", promoted.content), ("bob", "Retry once.")]
    assert [each.claim for each in story.disputes] == ["Never retry.", "Retry once."]
    assert [(use.agent, use.work, use.rev) for use in story.uses] == [("codex", work, story.revisions[0].rev)]
    for told in ("p1 (rejected)", "against (bob): Double charges.", "“we retry two times”", "“it charged twice”"):
        assert story.text.count(told) == 1


def test_a_deleted_card_with_erased_sources_still_has_a_story(bench, alice, promoted):
    bench.memory_deletion.forget(promoted.id, with_round=True, by=alice)
    bench.metas.remove(CARD, reason="Obsolete", by=alice)
    story = bench.stories.why(CARD.path, by=alice)
    assert (story.standing, story.body, story.revisions[-1].reason) == ("deleted", promoted.content, "Obsolete")
    assert [source.state for source in story.sources] == ["erased", "erased"]


def test_a_private_memory_and_its_round_are_shown_only_to_their_owner(bench, alice, bob, find):
    bench.review.act(find("Secret.", quote="between us", work=None).id, "promote", path="a", text="Public.", by=alice)
    assert "between us" in bench.stories.why("a", by=alice).text
    assert [(source.state, source.text) for source in bench.stories.why("a", by=bob).sources] == [("private", None)] * 2


def test_a_tools_key_gets_no_works_or_rounds(bench, alice, work, promoted):
    told = repr(bench.stories.why(CARD.path, by=replace(alice, proof="tool")))
    assert promoted.id in told
    assert work not in told
    assert promoted.quote not in told


def test_any_text_may_be_a_source(bench, alice, write_card):
    bench.metas.write(Address("origin", "spec.md"), Write(content=b"Twice."), create=True, by=alice)
    write_card("a", "Fact.", sources=["spec.md#retries", "https://example.com/a", "A book", "round:x", "round:99"])
    assert [(source.kind, source.state, source.text) for source in bench.stories.why("a", by=alice).sources] == [
        ("origin", "found", "Twice."),
        ("url", "found", None),
        ("other", "found", None),
        ("round", "missing", None),
        ("round", "missing", None),
    ]


def test_a_card_that_never_was_is_not_found(bench, alice):
    with pytest.raises(NotFound):
        bench.stories.why("nothing", by=alice)
