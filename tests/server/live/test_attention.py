from dataclasses import replace

from memorytalk.base.actor import SYSTEM
from memorytalk.knowledge.metas.store import Write
from tests.support import wait_until
from tests.support.asking import ASKING_AGENT


def test_unread_news_of_running_works_comes_mine_first(bench, alice):
    mine, others, archived = (bench.works.create("A goal", by=by).id for by in (alice, SYSTEM, alice))
    for work in (mine, *[others] * 8, archived):
        bench.works.tell(work, "News", by=replace(alice, through_agent=True))
    bench.works.update(archived, status="archived", by=alice)
    found = bench.attention.needed_from(alice).inboxes
    assert [(box.work, box.mine, box.count, len(box.items)) for box in found] == [
        (mine, True, 1, 1),
        (others, False, 8, 5),
    ]
    bench.inbox.acknowledge(mine, None)
    assert [box.work for box in bench.attention.needed_from(alice).inboxes] == [others]


def test_a_disputed_card_and_its_unmanaged_changes_are_listed(bench, alice):
    card = bench.metas.address("card", "shop/Retry twice")
    bench.metas.write(card, Write(body="Twice."), create=True, by=alice)
    assert bench.attention.needed_from(alice).unmanaged.count == 0
    before = bench.attention.needed_from(SYSTEM)
    assert (before.cards, before.unmanaged.count, before.unmanaged.items[0].path) == ([], 1, card.path)
    bench.actions.act(card, "dispute", {"claim": "Three times"}, by=alice)
    found = bench.attention.needed_from(replace(alice, proof="worklet"))
    assert [(each.title, each.standing) for each in found.cards] == [("Retry twice", "disputed")]


def test_a_blocked_agent_is_listed_with_its_goal_until_its_work_is_archived(instance):
    instance.program("claude", ASKING_AGENT)
    api = instance.start().client()
    work = api.works.create("Ship").id
    agent, page = (api.worklets.attach(work, uri).id for uri in ("claude://", "https://example.invalid"))
    blocked = wait_until(lambda: api.attention().blocked)
    assert [(each.id, each.work, each.goal) for each in blocked] == [(agent, work, "Ship")]
    assert [each.id for each in api.open_worklets()] == [agent, page]
    api.works.update(work, status="archived")
    assert api.open_worklets() == []
