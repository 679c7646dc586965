from tests.support import git


def test_progress_is_read_while_the_worktree_is_being_recorded(bench, alice, shop, monkeypatch):
    work, find = bench.work_actions.create("Add the soup", by=alice).id, bench.worktrees.find

    def find_after_another_thread_has_made_it(work):
        monkeypatch.undo()
        bench.worktrees.ensure(work, shop.folder)
        return find(work)

    monkeypatch.setattr(bench.worktrees, "find", find_after_another_thread_has_made_it)
    assert bench.publisher.of(work) is None


def test_a_renamed_file_counts_once_in_the_diff_and_the_merge(bench, alice, shop):
    shop.commit({"menu": "Soup\nStew\n"})
    work = shop.work()
    git(shop.path(work), "mv", "menu", "carte")
    assert bench.worktrees.diff(work).files == ["carte"]
    assert bench.delivery.merge(work, by=alice).files == ["carte"]
