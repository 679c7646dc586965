"""A removed project is hidden and its sources are forgotten, but nothing that people wrote is lost or spreads."""

from dataclasses import replace

import pytest

from memorytalk.errors import Forbidden, NotFound
from tests.support import git, make_repository
from tests.support.worktrees import commit


@pytest.fixture
def shop(bench, alice, tmp_path):
    commit(folder := make_repository(tmp_path / "shop"), {"adr.md": "# Thumbnails\n\nThey are rendered on upload.\n"})
    bench.sources.learn(folder, by=alice)
    return folder


def test_a_project_stays_removed_until_it_is_learned_again(bench, alice, shop):
    bench.sources.remove("shop", by=alice)
    assert bench.projects.at(shop) == "shop"  # As any hook in its folder asks.
    assert (bench.projects.listed(), bench.search("thumbnails", limit=5, by=alice).hits) == ([], [])
    assert bench.projects.owners_of("shop/Ovens") == ["shop"]
    assert bench.sources.learn(shop, by=alice).documents > 0
    assert [project.name for project in bench.projects.listed()] == ["shop"]


def test_a_removed_project_takes_part_in_no_merge(bench, alice, shop, tmp_path):
    bench.projects.at(make_repository(tmp_path / "bank"))
    with pytest.raises(Forbidden):
        bench.sources.remove("shop", by=replace(alice, through_agent=True))
    bench.sources.remove("shop", by=alice)
    for names in [("shop", "bank"), ("bank", "shop")]:
        with pytest.raises(NotFound, match="has been removed"):
            bench.project_renamer.merge(*names, by=alice)
    assert bench.sources.set("shop", enabled=True, exclude=None, share=False, by=alice).commit


def test_the_problem_of_an_empty_repository_ends_with_its_first_commit(bench, alice, tmp_path):
    git(tmp_path, "init", "new")
    assert "no commit yet" in bench.sources.learn(tmp_path / "new", by=alice).problem
    commit(tmp_path / "new", {"README.md": "# New\n"})
    assert bench.sources.learn(tmp_path / "new", by=alice).problem is None
