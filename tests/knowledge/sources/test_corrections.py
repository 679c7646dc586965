"""An agent hears when what it was given of a document no longer says the same."""

from dataclasses import replace

from memorytalk.base.values.recall import Brief
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.briefing.selection import Audience

PREAMBLE = "# Shop\n\n" + "The shop sells its goods to customers all over the world, and ships them by post.\n\n" * 9


def given(bench, shop, verb):
    shop.commit({"README.md": f"{PREAMBLE}Gallery thumbnails {verb} be rendered at upload.\n"})
    return bench.additions.for_prompt("render gallery thumbnails", Audience(projects=["shop"]), (), budget=1500).items


def test_a_reversed_sentence_far_down_in_a_section_is_corrected(bench, make_project):
    held = given(bench, shop := make_project("shop"), "must")
    given(bench, shop, "must never")
    [(told, _)] = bench.passages.corrections(held)
    assert "must never be rendered" in told


def test_a_document_that_was_read_whole_is_corrected_at_each_change(bench, make_project):
    [item] = given(bench, shop := make_project("shop"), "must")
    held = [replace(item, id="whole")]
    for size in (2, 3):
        shop.commit({"README.md": f"# Guide\n\n## Limits\n\nAn upload may have {size} megabytes.\n"})
        [(told, item)] = bench.passages.corrections(held)
        assert f"{size} megabytes" in told
        held.append(item)


def test_a_correction_that_is_too_long_names_its_document_and_not_a_card(bench, make_project):
    items = given(bench, shop := make_project("shop"), "must")
    recipient = Recipient(agent="claude", conversation="c1", user="alice", work=None, worklet=None)
    bench.receipts.record(recipient, "prompt", Brief(text="", tokens=0, items=items, omitted=0))
    given(bench, shop, "must never")
    corrections = bench.corrections.pending(recipient, lambda: Audience(projects=["shop"]), budget=100)
    assert "\nshop:README.md has changed, and is too long to show." in corrections.text
    assert "Card" not in corrections.text
