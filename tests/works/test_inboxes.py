from dataclasses import replace

from memorytalk.knowledge.metas.store import Write
from tests.support import all_at_once


def write(bench, path, by):
    return bench.metas.write(bench.metas.address("card", path), Write(body="A fact."), create=True, by=by)


def manage(bench, folder, work, by):
    bench.inboxes.set_meta_manager(folder, work, reason="", by=by)


def inbox(bench, work, field="path", **page):
    return [getattr(item, field) for item in bench.inboxes.read(work, **{"limit": 100} | page)]


def test_a_change_reaches_the_nearest_manager_alone(bench, alice, work):
    inner = bench.works.create("Payments", by=alice).id
    manage(bench, "shop", work, alice)
    manage(bench, "shop/pay", inner, alice)
    card = write(bench, "shop/pay/retries", alice)
    write(bench, "shop/payroll", alice)
    (item,) = bench.inboxes.read(inner, limit=10)
    assert (item.layer, item.sha, item.by, item.routed_by) == ("card", card.rev, "alice", "shop/pay/manager.json")
    assert (inbox(bench, work), inbox(bench, None)) == (["shop/payroll"], [])


def test_a_work_is_not_told_what_it_did_itself(bench, alice, work):
    manage(bench, "shop", work, alice)
    write(bench, "shop/retries", replace(alice, work=work))
    bench.works.create("Child", parent=work, by=replace(alice, work=work))
    assert (inbox(bench, work), inbox(bench, None)) == ([], [])


def test_a_change_with_no_running_manager_is_listed_as_unmanaged(bench, alice, work):
    manage(bench, "shop", work, alice)
    write(bench, "shop/before", alice)
    bench.work_actions.update(work, status="archived", by=alice)
    for path in ("shop/after", "elsewhere"):
        write(bench, path, alice)
    managed = bench.inboxes.managed(None, limit=10, before=None)
    assert [item.path for item in managed.unmanaged] == ["shop/after", "elsewhere"]
    assert [(folder.path, folder.status) for folder in managed.folders] == [("shop", "archived")]
    assert inbox(bench, work) == ["shop/before"]


def test_a_works_events_go_to_its_parent_or_its_chosen_manager(bench, alice, work):
    child, other = (bench.works.create("Child", parent=parent, by=alice).id for parent in (work, None))
    bench.works.set_manager(child, other, by=alice)
    bench.works.update(child, parent="", by=alice)
    bench.works.update(child, outcome="done", reason="Merged", by=alice)
    assert inbox(bench, work, "subject") == ["created: Child"]
    assert inbox(bench, other, "subject") == ["moved to the top: Child", "status running -> archived (done: Merged)"]


def test_each_change_arrives_once_across_restarts_and_readers(instance):
    with instance.workbench() as bench:
        admin = bench.accounts.owner(None)
        work = bench.works.create("Shop", by=admin).id
        manage(bench, "shop", work, admin)
        write(bench, "shop/read", admin)
        bench.inboxes.acknowledge(work, None)
        write(bench, "shop/not yet routed", admin)
    for _ in range(2):
        with instance.workbench() as bench:
            assert all_at_once(4, lambda _: inbox(bench, work)) == [["shop/read", "shop/not yet routed"]] * 4
            assert inbox(bench, work, "read") == [True, False]


def test_messages_are_paged_and_acknowledged_within_their_own_inbox(bench, alice, work):
    other = bench.works.create("Other", by=alice).id
    first, _, third = (bench.works.tell(work, text, by=alice).id for text in "abc")
    assert inbox(bench, work, "subject", limit=2) == ["b", "c"]
    assert inbox(bench, work, "subject", limit=1, after=first) == inbox(bench, work, "subject", limit=1, before=third)
    assert [bench.inboxes.acknowledge(each, [first]) for each in (other, work, work)] == [0, 1, 0]
    assert inbox(bench, work, "subject", unread=True, limit=1) == ["b"]
