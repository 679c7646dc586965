import sys

import pytest

from memorytalk.errors import Conflict, Guarded, NotFound
from memorytalk.knowledge.metas import history
from memorytalk.knowledge.metas.store import Write


@pytest.mark.slow
def test_a_long_history_is_complete_in_pages(desk):
    revs = [desk.write("card", "fact").rev] + [desk.edit("card", "fact", str(n)).rev for n in range(200)]
    seen = []
    while page := desk.log("card", "fact", limit=64, before=seen[-1] if seen else None):
        seen += [revision.sha for revision in page]
    assert seen == revs[::-1]
    assert desk.read("card", "fact", revs[8]).body == "7"


def test_history_follows_a_move_outlasts_a_deletion_and_survives_the_index(desk):
    first = desk.write("card", "a", "Fact.")
    desk.move("card", "a", "b")
    desk.remove("card", "b")
    desk.bench.index.discard()
    assert [r.subject for r in desk.log("card", "b")] == ["[card] delete b", "[card] move a -> b", "[card] write a"]
    assert desk.read("card", "b", first.rev).body == "Fact."


def test_recent_lists_each_object_once_in_pages(desk):
    for path in ("shop/a", "shop/b", "shopping/c", "shop/d"):
        desk.write("card", path)
    desk.move("card", "shop/a", "shop/e")
    desk.write("card", "shop/f")
    desk.remove("card", desk.move("card", "shop/f", "shop/g").path)
    seen, cursor = [], None
    for _ in range(4):
        page = history.recent(desk.metas, layer="card", path="shop", limit=1, before=cursor)
        seen, cursor = seen + [(item.path, item.deleted) for item in page.items], page.next
    assert (seen, cursor) == ([("shop/g", True), ("shop/e", False), ("shop/d", False), ("shop/b", False)], None)


def test_a_diff_shows_a_commit_or_a_span_across_a_move(desk):
    first = desk.write("card", "旧", "One")
    second = desk.edit("card", "旧", "Two")
    desk.move("card", "旧", "新")
    desk.edit("card", "新", "Three")
    commit = history.diff_of_commit(desk.metas, second.rev).patch
    assert "旧.card/readme.md" in commit
    assert commit.endswith("-One\n+Two\n")
    span = history.diff_of_object(desk.metas, desk.address("card", "新"), since=first.rev, until=None)
    assert span.patch.endswith("-One\n+Three\n")


def test_revert_restores_a_deleted_card_with_its_manager_once(desk):
    card = desk.write("card", "fact", "Fact.", tags=["a"])
    desk.manage("fact")
    desk.remove("card", "fact")
    assert desk.files() == set()
    deletion = desk.log("card", "fact")[0].sha
    desk.revert(deletion)
    assert desk.read("card", "fact").files == card.files
    assert "fact.card/manager.json" in desk.files()
    with desk.refused(Conflict, "already undone"):
        desk.revert(deletion)


def test_reverting_a_creation_leaves_no_folder_for_its_manager(desk):
    card = desk.write("card", "fact")
    desk.manage("fact")
    desk.revert(card.rev)
    assert desk.files() == set()


def test_revert_undoes_a_decision_as_a_whole(desk, issue):
    desk.act("decide", issue, position="p1", card="shop/fact")
    assert len(desk.revert(desk.read("card", "shop/fact").rev)) == 2
    assert "decision" not in desk.read("issue", issue).fields
    with pytest.raises(NotFound):
        desk.read("card", "shop/fact")


def test_revert_undoes_a_move_with_its_links(desk, issue):
    desk.write("card", "fact", issue=issue)
    desk.revert(desk.move("issue", issue, "elsewhere").rev)
    assert desk.read("card", "fact").fields == {"issue": issue}
    assert len(desk.log("issue", issue)) == 5
    assert desk.problems() == []


def test_revert_keeps_later_edits_to_other_lines(desk):
    desk.write("card", "fact", "一\n\nb\n\nc")
    middle = desk.edit("card", "fact", "二\n\nb\n\nc")
    later = desk.edit("card", "fact", "二\n\nb\n\n三")
    desk.revert(middle.rev)
    assert desk.read("card", "fact").body == "一\n\nb\n\n三"
    desk.edit("card", "fact", "一\n\nb\n\n四")
    with desk.refused(Conflict, "same lines"):
        desk.revert(later.rev)


def test_the_first_commit_cannot_be_reverted(desk):
    with desk.refused(Guarded, "control files"):
        desk.revert(desk.git("rev-parse", "stack"))


def test_reading_again_and_again_keeps_no_memory(bench, alice):
    address = bench.metas.address("card", "shop/retries")
    bench.metas.write(address, Write(body="Twice"), create=True, by=alice)
    head = bench.metas.repository.head
    before = sys.getallocatedblocks()
    assert all(head.has(address) for _ in range(20_000))
    assert sys.getallocatedblocks() - before < 2000
