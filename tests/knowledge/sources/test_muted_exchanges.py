"""`wrong` on a conversation mutes the exchange that was given, and no other."""

import pytest

from memorytalk.errors import NotFound
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.briefing.selection import Audience

WHOLE = "shop:conversation c1 1"
CONTACTS, INVOICES = "duplicate contacts merge wrongly", "invoice printer margins are off"
TURNS = [
    *("Merge duplicate contacts", "I kept the newest of the duplicate contacts."),
    *("No, keep the fullest contact, never the newest.", "Duplicate contacts now merge into the fullest."),
    *("Invoice printer margins?", "The invoice printer margins must be 12 mm."),
]


@pytest.fixture
def shop(make_project):
    (project := make_project("shop")).commit({"main.py": ""})
    project.say("c1", 1, *TURNS)
    return project


def brief(shop, prompt):
    return shop.bench.additions.for_prompt(prompt, Audience("alice", ["shop"]), (), budget=1500)


def given(shop):
    return [prompt for prompt in (CONTACTS, INVOICES) if brief(shop, prompt).items]


@pytest.mark.parametrize(("wrong", "other"), [(CONTACTS, INVOICES), (INVOICES, CONTACTS)])
def test_the_other_exchange_is_still_given_whatever_happens_to_the_conversation(bench, alice, shop, wrong, other):
    (item,) = brief(shop, wrong).items
    assert item.path in brief(shop, wrong).text
    assert bench.recall_stats.mark_wrong(item.path, "", by=alice) == "muted"
    assert given(shop) == [other]
    shop.say("c1", 2, "Now darken the sidebar colours of the theme", "They are darker.")
    bench.learner.start_again()
    shop.learn()
    assert given(shop) == [other]
    assert ("12 mm" in brief(shop, other).text) == (other == INVOICES)
    bench.sources.mute(item.path, False, by=alice)
    assert given(shop) == [CONTACTS, INVOICES]


def test_what_is_later_said_on_the_same_matter_is_given(bench, alice, shop):
    bench.recall_stats.mark_wrong(brief(shop, CONTACTS).items[0].path, "", by=alice)
    shop.say("c1", 2, "Duplicate contacts must merge into the oldest", "They do now.")
    assert "oldest" in (told := brief(shop, CONTACTS).text) and "fullest" not in told


def test_the_conversations_own_id_stands_for_the_exchange_that_was_last_given(bench, alice, shop):
    recipient = Recipient(agent="claude", conversation="c2", user="alice", work=None, worklet=None)
    for prompt in (CONTACTS, INVOICES):
        bench.receipts.record(recipient, "prompt", brief(shop, prompt))
    bench.recall_stats.mark_wrong(WHOLE, "", by=alice)
    assert given(shop) == [CONTACTS]
    bench.sources.mute(WHOLE, False, by=alice)
    assert given(shop) == [CONTACTS, INVOICES]


def test_a_conversation_that_was_muted_whole_stays_so(bench, shop):
    bench.choices.change("shop", muted=["conversation c1 1"])
    assert given(shop) == []


def test_a_muted_exchange_is_no_weaker_match_either(bench, alice, shop):
    bench.recall_stats.mark_wrong(brief(shop, CONTACTS).items[0].path, "", by=alice)
    assert bench.brief_requests.preview("shop", CONTACTS, [], by=alice).weaker == []


def test_an_exchange_is_read_with_its_conversation(bench, alice, shop):
    found = bench.sources.read(brief(shop, INVOICES).items[0].path, by=alice)
    assert found.exchange == f"Person: {TURNS[4]}\nAgent: {TURNS[5]}" and "fullest" in found.text
    with pytest.raises(NotFound):
        bench.recall_stats.mark_wrong(f"{WHOLE} exchange 77", "", by=alice)
