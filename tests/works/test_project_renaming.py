"""What follows a project through `project rename` and `project merge`."""

import subprocess

import pytest

from memorytalk.knowledge.approval.rules import in_clone
from memorytalk.knowledge.metas.store import Write
from tests.support import git, make_repository
from tests.support.worktrees import commit

ADR = "# Thumbnails\n\nGallery thumbnails are rendered {}, so the gallery opens at once.\n"
WAYS = pytest.mark.parametrize(("way", "name"), [("rename", "store"), ("merge", "bank")])


@pytest.fixture
def shop(bench, alice, tmp_path):
    for name in ("bank", "mill", "shop"):
        bench.projects.at(folder := make_repository(tmp_path / name))
    commit(folder, {"adr.md": ADR.format("on upload")})
    bench.sources.learn(folder, by=alice)
    return folder


def write(bench, by, path, **fields):
    bench.metas.write(bench.metas.address("card", path), Write(body="No.", fields=fields), create=True, by=by)


def rules_in_ci(bench, *names):
    rules = in_clone(bench.metas.repository.folder, names)
    return rules and [rule.card for rule in rules]


@pytest.mark.slow
@WAYS
def test_rules_hold_under_the_old_name_and_the_new(bench, alice, shop, way, name):
    write(bench, alice, "before", forbid="float", project="shop")
    write(bench, alice, "mill/flour", forbid="sand")
    getattr(bench.project_renamer, way)("shop", name, by=alice)
    assert rules_in_ci(bench, "shop", "team-shop") == ["before"]
    write(bench, alice, f"{name}/after", forbid="eval")
    bench.project_renamer.rename(name, "last", by=alice)
    for each in ("shop", name, "last"):
        assert (
            rules_in_ci(bench, each)
            == [rule.card for rule in bench.rules.of(each)]
            == sorted(["before", f"{name}/after"])
        )
    assert rules_in_ci(bench, "mill") == ["mill/flour"]


@pytest.mark.slow
def test_a_check_that_cannot_find_its_project_fails(bench, alice, shop, instance):
    write(bench, alice, "everywhere", forbid="eval")
    assert rules_in_ci(bench, "shpo") == ["everywhere"]
    write(bench, alice, "shop/money", forbid="float")
    write(bench, alice, "bank/hours")
    assert rules_in_ci(bench, "bank") == ["everywhere"]
    result = instance.run("check", "--metas", bench.metas.repository.folder, "--project", "shpo", cwd=shop)
    assert result.returncode and "know no project 'shpo'" in result.stderr


def test_citations_and_old_ids_follow(bench, alice, shop):
    write(bench, alice, "thumbnails", sources=["shop:adr.md"])
    bench.project_renamer.rename("shop", "store", by=alice)
    assert bench.sources.mute("shop:adr.md", True, by=alice).id == "store:adr.md"
    assert bench.sources.state("store", by=alice).muted == ["adr.md"]
    bench.project_renamer.rename("mill", "shop", by=alice)
    assert "on upload" in bench.stories.why("thumbnails", by=alice).sources[0].text


@pytest.mark.slow
@WAYS
def test_a_passage_that_was_given_before_is_still_corrected(bench, alice, shop, tmp_path, way, name):
    def prompt(text="go ahead"):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "c1", "cwd": str(shop), "prompt": text}
        return bench.hooks.handle("claude", payload, by=alice)

    git(tmp_path / "bank", "fetch", shop, "main")
    git(tmp_path / "bank", "reset", "--hard", "FETCH_HEAD~1")
    assert "on upload" in prompt("When should gallery thumbnails be rendered?")
    getattr(bench.project_renamer, way)("shop", name, by=alice)
    assert prompt() == ""
    commit(shop, {"adr.md": ADR.format("in a queue")})
    bench.learner.follow_repositories()
    assert f"{name}:adr.md has changed" in prompt()


def test_a_merge_keeps_the_set_up_and_check_of_both(bench, alice, shop):
    bench.projects.change("shop", setup="make deps", check="echo shop; exit 3", by=alice)
    bench.projects.change("bank", check="echo bank # quick", by=alice)
    merged = bench.project_renamer.merge("shop", "bank", by=alice)
    ran = subprocess.run(merged.check, shell=True, capture_output=True, text=True)
    assert (merged.setup, ran.stdout.split(), ran.returncode) == ("make deps", ["bank", "shop"], 3)
