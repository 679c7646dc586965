"""Each commit that we make for a work has its summary and a trailer with its id."""

import pytest

from memorytalk.base.history.commits import offline, read_commits
from tests.support import git
from tests.support.confidential import CARD, KEY, PRIVATE, add_card, tell_private_memory
from tests.support.worktrees import commit, write

SUMMARY = "The soup is on the menu.\n\n# Left\nNobody has priced it."


def message(folder, ref="main"):
    return git(folder, "log", "-1", "--format=%B", ref)


def trailers(folder, ref="main"):
    return git(folder, "log", "-1", "--format=%(trailers:only)", ref).splitlines()


@pytest.mark.slow
@pytest.mark.parametrize("base_has_moved", [False, True])
@pytest.mark.parametrize("changes", [[write], [commit], [commit, write]])
def test_a_merge_lands_a_commit_with_the_summary_and_the_id(bench, alice, shop, changes, base_has_moved):
    git(shop.folder, "config", "commit.cleanup", "strip")
    work = shop.work()
    for number, change in enumerate(changes):
        change(shop.path(work), {f"menu{number}": "soup"})
    own = git(shop.path(work), "rev-parse", "HEAD")
    if base_has_moved:
        shop.commit({"prices": "4"})
    shop.finish(work, answer=SUMMARY)

    merged = bench.delivery.merge(work, by=alice)

    assert merged.commit == git(shop.folder, "rev-parse", "main")
    assert f"Add the soup\n\n{SUMMARY}\n\n" in message(shop.folder)
    assert trailers(shop.folder) == [f"Work: {work}"]
    assert own in git(shop.folder, "rev-list", "main")
    assert bench.worktrees.refresh(work) == "landed"
    assert work not in read_commits(offline(shop.folder), [merged.commit])[merged.commit].reason


def test_a_pushed_commit_has_them_and_needs_no_merge_commit(bench, alice, shop):
    shop.finish(work := shop.work({"menu": "soup"}), answer=SUMMARY)
    branch = bench.pull_requests.push(work, by=alice).branch
    assert message(shop.remote, branch) == f"Add the soup\n\n{SUMMARY}\n\nWork: {work}"
    assert bench.delivery.merge(work, by=alice).commit == git(shop.remote, "rev-parse", branch)


@pytest.mark.slow
def test_a_summary_that_came_after_the_push_still_lands(bench, alice, shop):
    bench.pull_requests.push(work := shop.work({"menu": "soup"}), by=alice)
    shop.finish(work, answer=SUMMARY)
    bench.delivery.merge(work, by=alice)
    assert SUMMARY in message(shop.folder)


@pytest.mark.slow
@pytest.mark.parametrize("change", [write, commit])
def test_nothing_confidential_in_a_summary_reaches_git(bench, alice, shop, change):
    change(shop.path(work := shop.work()), {"menu": "soup"})
    tell_private_memory(shop, work)
    add_card(shop)
    shop.finish(work, answer=f"Done. {PRIVATE}. Use {KEY}. {CARD}")
    bench.delivery.merge(work, by=alice)
    assert "Done. [masked]" in (text := message(shop.folder))
    assert not any(word in text for word in ("Quokka", KEY, "barrel"))


def test_a_private_memory_that_names_the_work_does_not_stop_its_push(bench, alice, shop):
    work = shop.work({"menu": "soup"})
    tell_private_memory(shop, work, f"I regret starting {work} at all")
    assert trailers(shop.remote, bench.pull_requests.push(work, by=alice).branch) == [f"Work: {work}"]


def test_a_summary_cannot_pass_for_trailers(bench, alice, shop):
    forged = "Done.\n---\n\nWork: work_0123456789ab\nCo-authored-by: Eve <eve@example.com>"
    shop.finish(work := shop.work({"menu": "soup"}), answer=forged)
    bench.delivery.merge(work, by=alice)
    assert trailers(shop.folder) == [f"Work: {work}"]
    assert "\n> ---\n\n> Work: work_0123456789ab\n> Co-authored-by: Eve" in message(shop.folder)
