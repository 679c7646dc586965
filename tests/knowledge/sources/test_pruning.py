"""Work that cannot change what a prompt is told is left undone."""

import math

import pytest
import sqlalchemy as sa

from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.recall.ranker import Ranker
from memorytalk.knowledge.sources import evidence
from tests.knowledge.sources import made_up_project as made_up


@pytest.mark.parametrize("is_follow_up", [False, True])
def test_the_bounds_change_no_answer(bench, parcels, monkeypatch, is_follow_up):
    def told():
        prompts = [*made_up.TASKS, *made_up.COMMITS, *made_up.ABOUT_SOMETHING_ELSE, "labels", "delivery retry"]
        audience = Audience(projects=["shop"])
        return [
            bench.additions.for_prompt(each, audience, (), budget=1500, is_follow_up=is_follow_up) for each in prompts
        ]

    pruned = told()
    for bound in ("of_record_at_most", "of_excerpt_at_most"):
        monkeypatch.setattr(evidence, bound, lambda *_: math.inf)
    assert any(brief.items for brief in pruned)
    assert pruned == told()


def test_sources_are_not_searched_for_a_subject_that_they_lack(parcels, monkeypatch):
    searched, ranked = [], Ranker.ranked
    monkeypatch.setattr(Ranker, "ranked", lambda *given: searched.extend(given[2].layers) or ranked(*given))
    assert parcels.told("Tune the theremin's oscillator") == ""
    assert "card" in searched
    assert not {"#records", "#commits", "#documents"} & set(searched)


def test_a_later_prompt_asks_the_stores_little(bench, alice, parcels):
    def prompt():
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(parcels.folder)}
        bench.hooks.handle("claude", payload | {"prompt": "Tune the theremin's oscillator"}, by=alice)

    def count(_connection, statement, *_):
        statements.append(statement)

    statements = []
    for _ in range(3):
        prompt()
    sa.event.listen(sa.Engine, "before_execute", count)
    try:
        prompt()
    finally:
        sa.event.remove(sa.Engine, "before_execute", count)
    assert 0 < len(statements) <= 10
