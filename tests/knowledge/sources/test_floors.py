"""Recall's quality on a made-up project, by words alone. Raise a floor when recall improves, and never lower one."""

from memorytalk.knowledge.briefing.selection import Audience
from tests.knowledge.sources import made_up_project as made_up


def test_a_task_is_given_its_decision_in_few_words(parcels):
    told = {task: parcels.told(task) for task in made_up.TASKS}
    missed = [task for task, decision in made_up.TASKS.items() if decision not in told[task]]
    assert len(missed) <= 1, missed
    assert max(map(len, told.values())) < 1200
    assert not [text for text in told.values() if "CHANGELOG" in text or "tests/data" in text or "Accepted" in text]


def test_a_prompt_without_a_subject_or_about_something_else_is_told_nothing(parcels):
    assert not [prompt for prompt in made_up.NO_SUBJECT + made_up.ABOUT_SOMETHING_ELSE if parcels.told(prompt)]


def test_words_meet_in_any_of_their_forms(parcels):
    assert "0004-delivery-retries.md" in parcels.told("delivery retry policy")


def test_recall_shows_what_the_hook_would_give_and_weaker_matches_apart(bench, parcels):
    def recall(query):
        return bench.query_briefs.for_query(query, Audience(projects=["shop"]))

    brief = recall(task := "generate the label as a PDF for thermal printers, like the invoice")
    given, _, weaker = brief.text.partition("\n## Weaker matches")
    assert given == parcels.told(task) != ""
    assert len(weaker.strip().splitlines()[1:]) == len(brief.weaker) > 0
    assert not {item.path for item in brief.items} & {item.path for item in brief.weaker}
    assert recall("go ahead").items == [] and recall("go ahead").text.startswith("Nothing")
