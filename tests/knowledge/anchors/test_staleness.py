import shutil
from dataclasses import replace

import pytest

from memorytalk.base.meta_views import render_meta
from memorytalk.errors import BadPath, Invalid
from tests.knowledge.metas.desk import Desk
from tests.support import git, make_repository, wait_until

CARD = "shop/retries"


def commit(folder, file, text):
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Change")


def stale(bench):
    bench.anchors.check()
    return bench.anchors.stale()


def told(bench, work=None):
    bench.anchors.check()
    return [item.subject for item in bench.inbox.items(work, limit=100) if "[card] stale" in item.subject]


@pytest.fixture
def shop(tmp_path):
    folder = make_repository(tmp_path / "shop", remote="https://example.com/acme/shop.git")
    commit(folder, "src/retry.py", "TRIES = 2\n")
    return folder


@pytest.fixture
def desk(bench, alice, shop):
    bench.projects.at(shop)
    return Desk(bench, alice)


@pytest.mark.parametrize("anchor", ["src/retry.py", "src"])
def test_only_a_commit_to_an_anchor_makes_a_card_stale_and_its_manager_hears_once(bench, desk, shop, anchor):
    manager = desk.manage("shop")
    assert desk.write("card", CARD, "Twice.", anchors=f"./{anchor}").warnings == []
    commit(shop, "README", "Other.\n")
    assert stale(bench) == {}
    fired = []
    bench.anchors.changed.connect(lambda: fired.append(True))

    commit(shop, "src/retry.py", "TRIES = 3\n")
    assert stale(bench) == {CARD: [anchor]}
    commit(shop, "README", "Yet another.\n")
    assert told(bench, manager) == [f"[card] stale {CARD}: {anchor} changed"]
    assert fired == [True]
    assert desk.read("card", CARD).standing == "stale"
    assert f"was written: {anchor}." in render_meta(desk.read("card", CARD))

    git(shop, "rm", "src/retry.py")
    git(shop, "commit", "-m", "Remove")
    assert len(told(bench, manager)) == 2


def test_confirming_editing_by_any_path_and_deciding_clear_it_at_once(bench, desk, shop, alice):
    def by_hand():
        file = f"{CARD}.card/readme.md"
        desk.by_hand(file, (desk.folder / file).read_text() + "More.\n")
        desk.commit()
        assert desk.status() == []

    def decide():
        desk.act("dispute", CARD, claim="Never")
        assert (desk.read("card", CARD).standing, list(stale(bench))) == ("disputed", [CARD])
        desk.act("decide", CARD, position="p2")

    def confirm():
        assert bench.actions.act(desk.address("card", CARD), "confirm", {}, by=alice).standing == "settled"

    desk.write("card", CARD, "Twice.", anchors="src/retry.py")
    for number, clear in enumerate([confirm, lambda: desk.edit("card", CARD, "Thrice."), by_hand, decide]):
        commit(shop, "src/retry.py", f"TRIES = 1{number}\n")
        assert CARD in stale(bench)
        clear()
        assert bench.anchors.stale() == {}


def test_a_move_or_a_relink_neither_confirms_nor_tells_again(bench, desk, shop):
    desk.write("card", "shop/other", "Other.")
    desk.write("card", CARD, "Twice.", anchors="src/retry.py", links="shop/other")
    commit(shop, "src/retry.py", "TRIES = 3\n")
    assert len(told(bench)) == 1
    desk.move("card", "shop/other", "shop/another")
    assert desk.move("card", CARD, "shop/tries").standing == "stale"
    assert (list(stale(bench)), len(told(bench))) == (["shop/tries"], 1)


def test_a_commit_made_while_the_server_was_down_is_told_once(instance, shop):
    with instance.workbench() as bench:
        bench.projects.at(shop)
        Desk(bench).write("card", CARD, "Twice.", anchors="src/retry.py")
    commit(shop, "src/retry.py", "TRIES = 3\n")
    for _ in range(2):
        (instance.home / "index.db").unlink()
        with instance.workbench() as bench:
            assert (bench.anchors.stale(), len(told(bench))) == ({CARD: ["src/retry.py"]}, 1)


@pytest.mark.parametrize("anchor", ["src/retry.py", "src"])
def test_committing_the_edit_that_a_card_describes_is_no_alarm_but_undoing_it_is(bench, desk, shop, anchor):
    (shop / ".gitattributes").write_text("*.py text\n")
    (shop / "src/retry.py").write_bytes(b"TRIES = 3\r\n")
    desk.write("card", CARD, "Thrice.", anchors=anchor)
    assert stale(bench) == {}
    git(shop, "commit", "-am", "Thrice")
    assert stale(bench) == {}
    git(shop, "revert", "--no-edit", "HEAD")
    assert stale(bench) == {CARD: [anchor]}


def test_a_card_from_a_worktree_stays_settled_when_the_work_is_merged(bench, desk, shop, alice, tmp_path):
    git(shop, "worktree", "add", "-b", "feature", tmp_path / "feature")
    work = bench.works.create("Retry more", by=alice).id
    bench.worklets.open(work, f"sh://{tmp_path / 'feature'}", by=alice)
    commit(tmp_path / "feature", "src/retry.py", "TRIES = 3\n")
    written = Desk(bench, replace(alice, work=work)).write("card", "team/retries", "Thrice.", anchors="src/retry.py")
    assert (written.warnings, stale(bench)) == ([], {})
    desk.edit("card", "team/retries", tags="payments")
    git(shop, "merge", "feature")
    assert stale(bench) == {}
    commit(shop, "src/retry.py", "TRIES = 4\n")
    assert list(stale(bench)) == ["team/retries"]


def test_any_clone_can_raise_the_alarm_once_and_a_lost_one_raises_none(bench, desk, shop, tmp_path):
    git(tmp_path, "clone", shop, "second")
    bench.projects.at(second := tmp_path / "second")
    desk.write("card", CARD, "Twice.", anchors="src/retry.py")
    commit(second, "src/retry.py", "TRIES = 3\n")
    assert len(told(bench)) == 1
    git(shop, "pull", second, "main")
    assert len(told(bench)) == 1
    for folder in (shop, second):
        shutil.rmtree(folder)
    assert (stale(bench), len(told(bench))) == ({}, 1)
    assert "no clone of shop is left" in desk.edit("card", CARD, "Thrice.").warnings[0]


def test_anchors_that_cannot_be_watched_warn_and_those_outside_are_refused(desk, shop):
    assert "no git project" in desk.write("card", "team/a", anchors="src/retry.py").warnings[0]
    assert "no such file" in desk.write("card", "shop/b", anchors="src/typo.py").warnings[0]
    assert "no such file" in desk.write("card", "shop/long", anchors="字" * 100).warnings[0]
    assert desk.write("card", "shop/c", anchors=str(shop / "src")).fields["anchors"] == ["src"]
    assert desk.edit("card", "shop/c", anchors=None).fields == {}
    for outside in ("../other", "src/../../other", str(shop.parent / "other"), ".git/config"):
        with desk.refused(BadPath, "inside the project"):
            desk.write("card", CARD, anchors=outside)
    with desk.refused(Invalid, "no anchors"):
        desk.bench.actions.act(desk.address("card", "shop/c"), "confirm", {}, by=desk.by)


def test_a_card_written_inside_an_unseen_repository_goes_stale_by_itself(server, shop):
    server.cli("meta", "write", "card", "team/retries", "--field", "anchors=src/retry.py", cwd=shop)
    commit(shop, "src/retry.py", "TRIES = 3\n")
    wait_until(lambda: server.client().metas.read("card", "team/retries").standing == "stale")
    assert "was written: src/retry.py" in server.cli("meta", "read", "card", "team/retries")
    assert server.json("meta", "act", "card", "confirm", "team/retries")["standing"] == "settled"
