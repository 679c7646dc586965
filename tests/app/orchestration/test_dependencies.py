from dataclasses import replace

import pytest

from memorytalk.errors import Conflict, Invalid, NotFound
from tests.support import all_at_once


@pytest.fixture
def create(bench, alice):
    return lambda goal, **options: bench.work_actions.create(goal, by=alice, **options).id


def ready(bench):
    return [work.goal for work in bench.works.forest(ready=True)]


def news(bench, work):
    """What has arrived since the last look."""
    items = bench.inbox.items(work, unread=True, limit=100)
    bench.inbox.acknowledge(work, None)
    return [(item.path, item.subject) for item in items]


def test_a_work_is_ready_once_all_that_it_waits_on_is_done(bench, alice, create):
    schema, api = create("Schema"), create("API")
    ship = create("Ship", after=[schema[-8:], api, api])
    assert ready(bench) == ["Schema", "API"]
    bench.work_actions.update(schema, outcome="done", by=alice)
    assert bench.works.get(ship).waiting_on == [api]
    bench.work_actions.update(api, status="archived", by=alice)
    assert (ready(bench), bench.works.get(ship).after) == (["Ship"], sorted([schema, api]))
    bench.work_actions.update(api, status="running", by=alice)
    assert ready(bench) == ["API"]


def test_ready_works_are_listed_flat(bench, create):
    create("Child", parent=create("Parent"))
    assert [(work.goal, work.children) for work in bench.works.forest(ready=True)] == [("Parent", []), ("Child", [])]


def test_an_unknown_dependency_leaves_no_trace_of_the_new_work(bench, create):
    parent = create("Parent")
    with pytest.raises(NotFound):
        create("Child", parent=parent, after=["nothing"])
    assert (bench.works.generations(parent), news(bench, parent)) == ([[parent]], [])
    assert [place.work for place in bench.trace.open_places()] == [parent]


def test_a_cycle_is_refused_with_the_rest_of_its_change(bench, alice, create):
    first = create("First")
    last = create("Last", after=[create("Middle", after=[first])])
    for earlier in (first, last):
        with pytest.raises(Conflict, match=f"cycle.*{earlier}"):
            bench.work_actions.update(first, goal="Renamed", after=[earlier], by=alice)
    assert ready(bench) == ["First"]


def test_of_two_works_made_to_wait_on_each_other_at_once_one_wins(bench, alice, create):
    pair = [create("A"), create("B")]
    results = all_at_once(2, lambda n: bench.work_actions.update(pair[n], after=[pair[1 - n]], by=alice))
    assert sum(isinstance(result, Conflict) for result in results) == 1


def test_a_dropped_dependency_keeps_the_work_waiting_and_its_manager_hears_once(bench, alice, create):
    manager, earlier = create("Manager"), create("Earlier")
    managed, alone = create("Managed", parent=manager, after=[earlier]), create("Alone", after=[earlier])
    news(bench, manager)
    for _ in range(2):
        bench.work_actions.update(earlier, outcome="dropped", by=replace(alice, work=manager))
    for hearer, stuck in ((manager, managed), (alone, alone)):
        [(about, subject)] = news(bench, hearer)
        assert about == stuck
        assert f"{earlier}, which was dropped" in subject
    with pytest.raises(Conflict, match="dropped"):
        create("Too late", after=[earlier])
    bench.work_actions.update(managed, after=[], by=alice)
    assert ready(bench) == ["Manager", "Managed"]


def test_archiving_sends_the_manager_one_item_with_the_outcome_reason_and_answer(bench, alice, create):
    parent = create("Parent")
    child = create("Child", parent=parent)
    news(bench, parent)
    for _ in range(2):
        bench.work_actions.update(
            child, goal="Count", outcome="done", reason="Checked", answer="It is\r\n42.", by=alice
        )
    assert news(bench, parent) == [
        (child, "status running -> archived (done: Checked)\ngoal: Count\nLast answer: It is\n42.")
    ]


def test_an_answer_is_masked_made_printable_and_cut(bench, alice, create):
    parent, secret = create("Parent"), "ghp_" + "a1B2c3" * 6
    bench.work_actions.update(
        create("Child", parent=parent), outcome="done", answer=f"\x1b {secret} " + "长" * 9000, by=alice
    )
    _, subject = news(bench, parent)[-1]
    assert secret not in subject
    assert "\x1b" not in subject
    assert 4000 < len(subject) < 4100
    assert subject.endswith("more characters)")


def test_an_answer_for_a_work_that_goes_on_is_refused_rather_than_lost(bench, alice, create):
    with pytest.raises(Invalid, match="answer"):
        bench.work_actions.update(create("Going on"), answer="42", by=alice)


@pytest.mark.slow
def test_the_cli_sets_and_shows_dependencies_and_waking(server):
    api = server.client()
    first, second = (api.works.create(goal).id for goal in ("First", "Second"))
    last = server.json("work", "create", "--goal", "Last", "--after", first, second)
    assert last["after"] == sorted([first, second])
    assert [work["goal"] for work in server.json("work", "list", "--ready")] == ["First", "Second"]
    assert f"waiting on  {second}" in server.cli("work", "set", last["id"], "--after", second, "--no-wake")
    assert f"after {second[-8:]}" in server.cli("work", "list")
    freed = server.json("work", "set", last["id"], "--after", "")
    assert (freed["after"], freed["wake"]) == ([], False)
    assert server.run("work", "create", "--goal", "not", "quoted").returncode == 2
