"""An agent hears when what it was given of a document no longer says the same."""

from dataclasses import replace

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
