"""Writing a card and searching do no work for the stores that have not changed."""

from contextlib import contextmanager

import sqlalchemy as sa

from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.recall import matters


@contextmanager
def statements():
    seen = []

    def note(_connection, _cursor, statement, *_):
        seen.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        yield seen
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)


def instruct(bench, text, by):
    return bench.memories.add(Draft(content=text, quote=text, said_at="2020-01-01T00:00:00.000Z"), by=by).id


def test_a_later_search_asks_nothing_of_the_record_stores(bench, card, found):
    card("retries", "Retry twice.")
    assert found("retry") == found("retries") == ["retries"]  # The first one makes the sources' index.
    with statements() as seen:
        assert found("twice") == ["retries"]
    assert seen == []


def test_a_card_is_not_compared_with_instructions_on_other_topics(bench, alice, card, monkeypatch):
    instruct(bench, "Store failed uploads in the archive.", alice)
    card("first", "Nothing of note.")
    monkeypatch.setattr(matters, "_are_alike", None)
    with statements() as seen:
        card("retries", "Retry failed payments five times.")
    assert not [statement for statement in seen if "FROM memories" in statement]


def test_an_instruction_given_between_two_cards_is_overtaken_by_the_second(bench, alice, card):
    card("first", "Nothing of note.")
    instruction = instruct(bench, "Retry failed payments three times.", alice)
    card("Payment retries", "Retry failed payments five times.")
    assert bench.memories.get(instruction, by=alice).overtaken_by == "Payment retries"
