"""Saved chats are in the sources' index, and must be as private there as they are anywhere."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest


def save(bench, text, by):
    return bench.chats.save("a-model", [{"role": "user", "content": text}], topic="Plans", by=by)


@pytest.mark.slow
def test_text_that_is_erased_while_its_chat_is_being_indexed_does_not_come_back(bench, alice, monkeypatch):
    save(bench, "the wombatfish is here", alice)
    read, erasing = bench.chats.with_owners, []
    with ThreadPoolExecutor(1) as pool, monkeypatch.context() as patch:

        def read_as_erasing_begins(names):
            patch.undo()
            chats = read(names)
            erasing.append(pool.submit(bench.eraser.erase, "wombatfish", by=alice))
            wait(erasing, timeout=1)  # If nothing holds it back, it is over well before this.
            return chats

        patch.setattr(bench.chats, "with_owners", read_as_erasing_begins)
        bench.chat_indexer.catch_up()
    erasing[0].result()
    assert bench.search("wombatfish", limit=20, by=alice).hits == []


def test_an_explanation_does_not_tell_that_a_word_is_in_a_teammates_chat(bench, alice):
    for text in ("layoffs soon", "holiday soon", *(f"other {number}" for number in range(6))):
        save(bench, text, alice)
    save(bench, "the layoffs are in May", bench.accounts.owner(None))
    [one], [other] = (bench.search(word, limit=20, by=alice).hits for word in ("layoffs", "holiday"))
    assert one.why == other.why
