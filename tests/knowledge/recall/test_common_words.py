"""Past a few hundred matches, only the promising ones are scored. That bound is lowered here to a handful."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.knowledge.recall import finder
from memorytalk.knowledge.recall.shortlist import shortlist


@pytest.fixture
def crowd(bench, alice, monkeypatch):
    bodies = {"both": "deploy rollback"} | {f"other{number}": "nothing of use here" for number in range(80)}
    bodies |= {f"{word[0]}{number}": f"{word} the service" for word in ("deploy", "rollback") for number in range(12)}
    bodies |= {f"t{number}": "tuesday is for long meetings about many other things" for number in range(4)}
    with bench.metas.change(by=alice) as change:
        for path, body in bodies.items():
            change.revise(bench.metas.address("card", path), "write", {}, body)
    monkeypatch.setattr(finder, "_MOST_SCORED", 5)


def best(bench, query, limit=3, **scope):
    return [(hit.id, hit.why) for hit in bench.search(query, limit=limit, **scope).hits]


def test_common_words_still_count_and_two_of_them_can_beat_a_rare_one(bench, crowd, card, monkeypatch):
    card("winner", "deploy on tuesday")
    shortened = best(bench, "deploy rollback tuesday")
    assert [path for path, _ in shortened] == ["winner", "both", "t3"]
    monkeypatch.setattr(finder, "_MOST_SCORED", 500)
    *same, (passed_over, _) = best(bench, "deploy rollback tuesday")
    assert (same, passed_over) == (shortened[:2], "r9")  # The price: a short card with one common word, by a hair.


def test_a_common_word_finds_its_cards_when_the_scope_has_none_with_the_rare_one(bench, crowd, card):
    card("tagged", "deploy by hand", tags=["ops"])
    assert [path for path, _ in best(bench, "deploy tuesday", tags=["ops"])] == ["tagged"]


def test_a_common_word_fills_the_page_alone_or_beside_an_unknown_one(bench, crowd):
    assert len(best(bench, "deploy")) == len(best(bench, "deploy zeppelin")) == 3


def test_a_match_on_what_most_cards_say_is_explained_in_words(bench, card):
    card("only", "deploy by hand")
    assert best(bench, "deploy") == [("only", "score 1.00: common words only")]


@given(counts=st.dictionaries(st.sampled_from("abcdefg"), st.integers(0, 50)), least=st.integers(1, 20))
def test_a_shortlist_has_a_page_of_the_rarest_terms_and_leaves_a_term_out(counts, least):
    if (expression := shortlist(counts, least=least, most=60)) is None:
        assert sum(counts.values()) <= 60 or sum(sorted(counts.values())[:-1]) < least
        return
    rare = {part.strip('"') for part in expression.split(" OR ") if "AND" not in part}
    assert sum(counts[term] for term in rare) >= least
    assert max(counts[term] for term in rare) <= min(n for term, n in counts.items() if n and term not in rare)


def test_when_every_word_is_common_only_the_cards_with_all_are_scored_if_they_fill_the_page(bench, crowd):
    scored = []
    bench.index.run(lambda db: db.set_trace_callback(lambda sql: "bm25" in sql and scored.append(sql)))
    assert [path for path, _ in best(bench, "deploy rollback", limit=1)] == ["both"]
    assert [' OR "' in sql for sql in scored] == [False]
    assert [path for path, _ in best(bench, "deploy rollback")] == ["both", "d9", "d8"]
