"""Which of the server's clones is read, and which branch a card's standing follows."""

import shutil

import pytest

from memorytalk.knowledge.metas.store import Write
from memorytalk.laptop.repository import report_anchors
from memorytalk.works.tables import clones
from tests.support import git, make_repository


@pytest.fixture
def shop(team):
    team.commit(folder := team.clone("shop"), {"adr.md": "On upload.", "pay.py": "1"})
    return folder


def write_anchored_card(bench, by):
    write = Write(body="Once.", fields={"anchors": "pay.py"})
    assert bench.metas.write(bench.metas.address("card", "shop/pay"), write, create=True, by=by).warnings == []


def is_stale(bench):
    bench.anchors.check()
    return "shop/pay" in bench.anchors.stale()


@pytest.mark.slow
@pytest.mark.parametrize("state", ["behind", "with its own commit", "fetched but not merged"])
def test_an_older_clone_rolls_nothing_back(bench, alice, team, shop, instance, state):
    older = team.clone("a-older")
    team.commit(shop, {"adr.md": "In a queue."})
    bench.sources.learn(shop, by=alice)
    if state != "behind":
        team.commit(older, {"notes.md": "Mine."}, push=False)
    if state == "fetched but not merged":
        team.fetch(older)
    bench.sources.learn(older, by=alice)
    assert team.text() == "In a queue."
    (instance.home / "sources.db").unlink()
    bench.learner.follow_repositories()
    assert team.text() == "In a queue."
    shutil.rmtree(shop)
    bench.sources.learn(older, by=alice)
    assert team.text() == "In a queue."
    assert team.choose(exclude=["adr.md"]).documents == 0


@pytest.mark.parametrize("remotes", [(None, None), (None, "t/mill"), ("t/shop", None), ("t/shop", "t/mill")])
def test_a_reused_folder_gives_nothing_to_the_project_that_had_it(bench, alice, team, remotes):
    first, second = (each and f"https://git.example.invalid/{each}" for each in remotes)
    team.commit(folder := make_repository(team.root / "shop", first), {"adr.md": "On upload."}, push=False)
    bench.sources.learn(folder, by=alice)
    shutil.rmtree(folder)
    make_repository(team.root / "mill", second).rename(folder)
    team.commit(folder, {"adr.md": "Grind the flour."}, push=False)
    bench.learner.follow_repositories()
    assert bench.projects.clones_of("shop") == []
    other = bench.sources.learn(folder, by=alice).project
    assert (team.text(), team.text(f"{other}:adr.md")) == ("On upload.", "Grind the flour.")


@pytest.mark.parametrize("change", [["commit", "--amend", "-m", "Anew"], ["checkout", "--orphan", "pages"]])
def test_a_new_first_commit_makes_no_new_project(bench, team, change):
    bench.projects.at(folder := make_repository(team.root / "shop"))
    git(folder, *change)
    team.commit(folder, {"index.md": "Hello."}, push=False)
    git(folder, "config", "user.name", "So that it is identified again")
    assert bench.projects.at(folder) == "shop"


def test_a_relative_path_that_a_laptop_once_named_is_never_opened(bench, alice, team, monkeypatch):
    team.send(team.clone("laptop"))
    team.commit(secret := make_repository(team.root / "secret"), {"adr.md": "Salaries.", "pay.py": "1"}, push=False)
    bench.stores.databases["works"].execute(clones.update().values(directory=secret.name))
    monkeypatch.chdir(team.root)
    bench.learner.follow_repositories()
    assert (team.state().documents, bench.anchors.copies.of("shop")) == (0, None)
    bench.brief_requests.for_query("salaries", directory="secret", by=alice)
    bench.memory_actions.remember("Ovens are hot.", directory="secret", by=alice)
    assert [project.name for project in bench.projects.all()] == ["shop"]


def test_standing_follows_the_default_branch_of_the_newest_clone(bench, alice, team, shop):
    older = team.clone("older")
    team.commit(shop, {"pay.py": "2"})
    bench.projects.at(shop)
    write_anchored_card(bench, alice)
    bench.projects.at(older)
    assert not is_stale(bench)
    git(shop, "checkout", "-b", "idea")
    team.commit(shop, {"pay.py": "3"})
    assert not is_stale(bench)
    git(shop, "checkout", "--detach", "main~1")
    assert not is_stale(bench)
    git(shop, "branch", "--force", "main", "idea")
    assert is_stale(bench)


def test_standing_follows_what_laptops_have_pushed_to_the_default_branch(bench, team, shop):
    older = team.clone("older")
    team.commit(shop, {"pay.py": "2"})
    team.send(shop)
    report_anchors(team.api, shop, ["pay.py"])
    write_anchored_card(bench, team.api.by)

    def after_report(folder):
        team.report(folder)
        return is_stale(bench)

    git(shop, "checkout", "-b", "idea")
    team.commit(shop, {"pay.py": "3"})
    assert (after_report(older), after_report(shop)) == (False, False)
    bench.projects.at(older)  # The server gets a clone, which is behind.
    assert not is_stale(bench)
    git(shop, "branch", "--force", "main", "idea")
    assert not after_report(shop)
    git(shop, "push", "origin", "main")
    assert (after_report(shop), after_report(older)) == (True, True)
