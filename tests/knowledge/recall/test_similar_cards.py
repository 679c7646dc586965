"""A new card is compared with few others, whatever the vocabulary, and the one that it repeats is among them."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.knowledge.recall import shortlist
from memorytalk.knowledge.recall.shortlist import in_groups

CARDS = 300
VOCABULARIES = {
    "forty words": ([f"word{number}" for number in range(40)], " "),
    "a thousand words": ([f"word{number}" for number in range(1000)], " "),
    "Chinese": ([chr(0x5000 + number) + chr(0x6000 + number) for number in range(40)], ""),
}


@pytest.mark.parametrize(("words", "joint"), VOCABULARIES.values(), ids=VOCABULARIES)
def test_a_reworded_card_names_the_one_that_it_repeats(bench, alice, card, words, joint):
    pick = random.Random(1)
    texts = [pick.choices(words, k=40) for _ in range(CARDS)]
    with bench.metas.change(by=alice) as change:
        for number, text in enumerate(texts):
            change.revise(bench.metas.address("card", f"old {number}"), "write", {}, joint.join(text))
    for number in range(0, CARDS, 60):
        card(f"new {number}", joint.join(texts[number][20:] + pick.choices(words, k=3) + texts[number][3:20]))
        written = bench.metas.read(bench.metas.address("card", f"new {number}"))
        remarks = bench.meta_writer.with_remarks(written, is_new=True, by=alice).warnings
        assert any(f"repeat or contradict the card 'old {number}'" in remark for remark in remarks)


def test_rare_terms_match_alone_and_common_ones_only_together():
    counts = {"zeppelin": 2, "absent": 0, "deploy": 900, "cache": 700, "queue": 800, "retry": 2000}
    assert in_groups(counts, 50_000) == '("zeppelin") OR ("cache" AND "queue") OR ("deploy" AND "retry")'


def test_a_common_term_that_is_left_over_does_not_match_alone():
    assert in_groups({"cache": 700, "queue": 800, "deploy": 900}, 50_000) == '("cache" AND "queue")'
    assert in_groups({"zeppelin": 2, "deploy": 900}, 50_000) == '("zeppelin") OR ("deploy")'


@given(counts=st.dictionaries(st.sampled_from("abcdefghijklmnop"), st.integers(1, 2000), min_size=1))
def test_no_rare_term_is_lost_or_tied_to_another(counts):
    groups = in_groups(counts, 5000).split(" OR ")
    assert all(groups)
    if sum(counts.values()) <= shortlist._RARE_DOCUMENTS:
        assert sorted(groups) == sorted(f'("{term}")' for term in counts)
