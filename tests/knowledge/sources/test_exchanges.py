"""Which part of a conversation or of a long commit message an agent is given."""

import pytest

TASK = "duplicate contacts merge wrongly"
CHORES = ["sidebar colours theme contrast", "invoice printer paper margins", "calendar timezone daylight offsets"]


@pytest.fixture
def shop(make_project):
    (project := make_project("shop")).commit({"main.py": ""})
    return project


def test_a_correction_early_in_a_long_conversation_is_given_in_the_persons_words(shop):
    later = [turn for chore in CHORES * 4 for turn in (f"Next look at the {chore}", f"I changed the {chore}.")]
    correction = "No, keep the fullest contact, never the newest."
    shop.say("c1", 1, "Merge duplicate contacts", "I kept the newest.", correction, "Done.", *later)
    told = shop.told(TASK, user="alice")
    assert f"Person: {correction}" in told
    assert not [chore for chore in CHORES if chore in told]


def test_a_later_conversation_about_something_else_overrides_nothing(shop):
    shop.say("c1", 1, "How do we merge duplicate contacts?", "Duplicate contacts merge by keeping the fullest.")
    shop.say("c2", 9, "Export the contacts as vCard archives with photos for the mobile phones", "They are exported.")
    told = shop.told(TASK, user="alice")
    assert "fullest" in told and "later than" not in told and "vCard" not in told


def test_a_long_commit_is_given_by_its_matching_sentence_with_its_qualification(shop):
    steps = "\n\n".join(
        f"Step {number} moves the {chore} to the new layout." for number, chore in enumerate(CHORES * 8)
    )
    reason = "The merge of duplicate contacts is intentionally left alone, because imports rely on its order."
    shop.commit({"main.py": "# moved"}, f"Move everything to the new layout\n\n{steps}\n\n{reason}")
    told = shop.told(TASK)
    assert reason in told and "Step 1 " not in told


def test_a_sentence_that_only_announces_code_is_not_quoted_and_one_that_announces_a_list_brings_it(shop):
    lead = "# Contacts\n\nDuplicate contacts merge in this order:\n\n"
    shop.commit({"guide.md": lead + "```\nmerge(a, b)\n```\n\nThe address book is saved every night at two.\n"})
    assert shop.told("merge duplicate contacts") == ""
    shop.commit({"guide.md": lead + "- fullest\n- newest\n\nThe address book is saved every night at two.\n"})
    assert shop.told("merge duplicate contacts").endswith("order:\n> - fullest\n> - newest\n")


def test_a_rule_at_the_end_of_a_long_turn_with_no_full_stop_is_found(bench, alice, shop):
    shop.say("c1", 1, "so " + "we talked about the thing and then " * 30 + "never use floats for money", "Right.")
    assert "never use floats" in bench.sources.read("shop:conversation c1 1", by=alice).text


def test_a_request_is_heard_before_or_after_a_long_paste(shop):
    shop.commit({"docs/adr/0001-merge.md": "# Merge duplicate contacts\n\n## Decision\n\nThe fullest one is kept.\n"})
    paste = "2026-01-01 12:00:00 INFO worker heartbeat ok\n" * 200
    assert all("fullest" in shop.told(prompt) for prompt in (f"{TASK}\n{paste}", paste + TASK))
