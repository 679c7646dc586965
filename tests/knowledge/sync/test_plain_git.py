"""People clone the remote and commit with git alone."""

import pytest

from memorytalk.errors import Conflict
from tests.knowledge.sync.test_merging import LAYER
from tests.support import git

CARD = "shop/retries.card/readme.md"
BAD = "---\ncolour: SPOILT\n---\n"


def test_a_clone_checks_out_stack(team, ann):
    git(team.folder, "clone", team.remote, "plain")
    assert (team.folder / "plain" / CARD).exists()


@pytest.mark.parametrize("branch", ["stack", "layer/card"])
def test_a_valid_commit_comes_in_once_under_its_own_id(team, ann, bob, branch):
    sha = team.clone(branch).push({"new.card/readme.md": "By hand\n"})
    ann.edit("card", "shop/retries", "Meanwhile")
    bob.bench.sync.take_in(team.remote, by=bob.by)
    assert team.settle() == []
    for home in (ann, bob):
        assert [(one.sha, one.author) for one in home.log("card", "new")] == [(sha, "Test")]


@pytest.mark.parametrize("branch", ["stack", "layer/card"])
def test_a_mended_commit_and_a_merge_by_hand_come_in(team, ann, branch):
    clone = team.clone(branch)
    clone.push({"new.card/readme.md": BAD})
    ann.write("card", "other", "Meanwhile")
    ann.sync()
    clone.commit({"new.card/readme.md": "Mended\n"})
    git(clone.folder, "pull", "--no-rebase", check=False)
    clone.push({"new.card/readme.md": "Mended twice\n"})
    report = ann.sync()
    assert (report.held_back, report.clashes) == ([], [])
    assert [ann.read("card", path).body for path in ("new", "other")] == ["Mended twice", "Meanwhile"]
    team.settle()


def test_a_layers_commit_that_was_merged_into_stack_by_hand_comes_in_once(team, ann):
    clone = team.clone("layer/card")
    sha = clone.push({"new.card/readme.md": "By hand\n"})
    clone.git("switch", "stack")
    clone.git("merge", "--no-ff", "--no-edit", "layer/card")
    clone.git("push")
    team.settle()
    assert [one.sha for one in ann.log("card", "new")] == [sha]


@pytest.mark.slow
@pytest.mark.parametrize("subject", ["[SHOP-12] Add a card", "[card] Add a card", "[issue] Merge"])
def test_a_merge_by_hand_comes_in_whatever_its_subject(team, ann, bob, subject):
    clone = team.clone()
    clone.git("switch", "--create", "topic")
    sha = clone.commit({"new.card/readme.md": "By hand\n"}, "[card] Add a card")
    clone.git("switch", "stack")
    clone.git("merge", "--no-ff", "-m", subject, "topic")
    clone.git("push")
    report = ann.sync()
    assert (report.merged, report.held_back) == (1, [])
    team.settle()
    assert [one.sha for one in bob.log("card", "new")] == [sha]


def test_a_homes_stack_that_was_pushed_alone_comes_in(team, ann, bob):
    sha = bob.write("card", "new", "From Bob").rev
    bob.git("push", team.remote, "stack")
    assert ann.sync().merged == 1
    team.settle()
    assert [one.sha for one in ann.log("card", "new")] == [sha]


def test_one_commit_brings_a_layer_its_first_object_and_files_of_others(team, ann, bob):
    files = {".layers/incident.yaml": LAYER, "outage.incident/readme.md": "The disk\n", CARD: "New\n", "a.md": "A"}
    team.clone().push(files)
    assert ann.sync().merged == 1
    team.settle()
    for home in (ann, bob):
        assert [home.read("incident", "outage").body, home.read("card", "shop/retries").body] == ["The disk", "New"]
        assert home.log("incident", "outage")[0].sha != home.log("card", "shop/retries")[0].sha


def test_a_newer_format_is_refused(team, ann):
    team.clone().push({"metas.json": '{"version": 99}'})
    with ann.refused(Conflict, "newer"):
        ann.sync()
