from dataclasses import replace

import pytest

from memorytalk.errors import Forbidden
from memorytalk.knowledge.metas.store import Write
from tests.support import git, make_repository


def test_a_project_is_its_repository(bench, tmp_path):
    shop = make_repository(tmp_path / "a/api", "git@example.com:shop/api.git")
    bank = make_repository(tmp_path / "b/api", "https://example.com/bank/api")
    again = make_repository(tmp_path / "copy", "https://someone:secret@example.com:443/Shop/api.git/")
    git(shop, "worktree", "add", tmp_path / "feature")
    (tmp_path / "feature/src").mkdir()
    git(tmp_path, "clone", shop, "local clone")

    places = [shop, bank, again, tmp_path / "feature/src", tmp_path / "local clone"]
    assert [bench.projects.at(place) for place in places] == ["api", "bank-api", "api", "api", "api"]
    assert "secret" not in repr(bench.projects.all())


def test_repositories_without_a_network_remote(bench, tmp_path):
    first, second = make_repository(tmp_path / "a/api"), make_repository(tmp_path / "b/api")
    git(tmp_path, "init", "--bare", "tools.git")
    git(tmp_path, "clone", "tools.git", "one")
    git(tmp_path, "clone", f"file://{tmp_path}/tools.git", "two")
    (tmp_path / "notes").mkdir()
    places = [first, second, tmp_path / "one", tmp_path / "two", tmp_path / "notes"]
    assert [bench.projects.at(place) for place in places] == ["api", "b-api", "tools", "tools", "notes"]

    git(first, "remote", "add", "origin", "git@example.com:shop/renamed.git")
    assert bench.projects.at(first) == "api"


@pytest.fixture
def works(bench, alice, card, tmp_path):
    made = {}
    for name in ("shop", "bank"):
        made[name] = bench.works.create("Tune the cache", by=alice).id
        bench.worklets.open(made[name], f"cat://{make_repository(tmp_path / name)}", by=alice)
        card(f"{name}/cache", "The cache is here")
        card(f"{name}/pinned", "Always", pinned=True)
        card(f"{name}/other", "Unrelated")
        bench.metas.write(bench.metas.address("issue", f"{name}/which cache"), Write(), create=True, by=alice)
    card("team/cache", "Every cache has a size limit")
    card("ledger/cache", "The ledger has no cache")
    return made


def folders(brief):
    return {item.path.partition("/")[0] for item in brief.items if item.path}


def test_recall_never_leaks_between_projects(bench, alice, works, tmp_path):
    brief = bench.brief_requests.for_work(works["shop"])
    assert folders(brief) == {"shop", "team", "ledger"}
    assert "bank" not in brief.text and brief.omitted == 0

    child = bench.works.create("Cache it", parent=works["bank"], by=alice)
    assert folders(bench.brief_requests.for_work(child.id)) == {"bank", "team", "ledger"}
    in_shop = bench.brief_requests.for_query(
        "cache", directory=None, budget=None, by=replace(alice, work=works["shop"])
    )
    in_bank = bench.brief_requests.for_query("cache", directory=str(tmp_path / "bank"), budget=None, by=alice)
    assert (folders(in_shop), folders(in_bank)) == ({"shop", "team", "ledger"}, {"bank", "team", "ledger"})


def test_search_and_a_work_without_a_project_see_everything(bench, alice, works, found):
    assert {"shop/cache", "bank/cache"} <= set(found("cache"))
    assert folders(bench.brief_requests.for_work(bench.works.create("Cache", by=alice).id)) == {
        "shop",
        "bank",
        "team",
        "ledger",
    }


def test_a_linked_folder_is_kept_to_its_project(bench, works, alice):
    bench.projects.link("ledger", "bank", by=alice)
    assert "ledger" not in folders(bench.brief_requests.for_work(works["shop"]))
    assert "ledger" in folders(bench.brief_requests.for_work(works["bank"]))
    bench.projects.link("ledger", "bank", linked=False, by=alice)
    assert "ledger" in folders(bench.brief_requests.for_work(works["shop"]))


def test_an_agent_cannot_take_a_folder_away_from_its_project(bench, works, alice):
    with pytest.raises(Forbidden, match="change a project"):
        bench.projects.link("team", "bank", by=replace(alice, through_agent=True))
    assert "team" in folders(bench.brief_requests.for_work(works["shop"]))


def test_the_tree_says_which_folders_are_kept(server, tmp_path):
    work = server.json("work", "create", "--goal", "x")["id"]
    server.cli("work", "attach", work, f"cat://{make_repository(tmp_path / 'shop')}")
    for path in ("shop/a", "team/b"):
        server.cli("meta", "write", "card", path)
    assert server.cli("meta", "tree") == "folder  shop/  recalled only in shop\nfolder  team/\n"
    assert server.json("project", "link", "team", "shop")["folders"] == ["shop", "team"]
