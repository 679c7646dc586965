from dataclasses import replace

from memorytalk.errors import NotFound
from tests.knowledge.metas.desk import Desk


def test_a_change_goes_to_the_nearest_manager_in_any_layer(desk):
    outer, inner = desk.manage(""), desk.manage("shop")
    desk.origin("notes.md")
    desk.write("card", "shop/deep/fact")
    own = desk.manage("shop/deep/fact")
    desk.remove("card", "shop/deep/fact")
    assert desk.inbox(outer) == [("origin", "notes.md")]
    assert desk.inbox(inner) == desk.inbox(own) == [("card", "shop/deep/fact")]


def test_a_work_is_not_told_of_its_own_change(desk):
    work = desk.manage("shop")
    Desk(desk.bench, replace(desk.by, work=work)).write("card", "shop/fact")
    assert desk.inbox(work) == desk.inbox(None) == []


def test_without_a_running_manager_a_change_is_unmanaged(desk):
    desk.bench.work_actions.update(desk.manage("shop"), status="archived", by=desk.by)
    desk.write("card", "shop/fact")
    desk.write("card", "loose")
    assert [path for layer, path in desk.inbox(None) if layer == "card"] == ["shop/fact", "loose"]


def test_both_managers_hear_of_a_move_once(desk):
    desk.write("card", "shop/a")
    shop, blog = desk.manage("shop"), desk.manage("blog")
    desk.move("card", "shop/a", "shop/b")
    desk.move("card", "shop/b", "blog/")
    assert (desk.inbox(shop), desk.inbox(blog)) == ([("card", "shop/b")] * 2, [("card", "blog/b")])


def test_an_unknown_work_cannot_manage(desk):
    with desk.refused(NotFound, "work_missing"):
        desk.manage("shop", "work_missing")
