"""People clone the remote and commit with git alone."""

import pytest

from memorytalk.errors import Conflict
from tests.support import git
from tests.sync.test_merging import LAYER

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
def test_a_bad_commit_is_held_back_and_stops_no_other(team, ann, bob, branch):
    clone = team.clone(branch)
    bad = clone.push({CARD: BAD})
    clone.push({"good.card/readme.md": "Good\n"})
    report = ann.sync()
    assert [(held.sha, "colour" in held.cause) for held in report.held_back] == [(bad, True)]
    assert (report.merged, report.pushed) == (1, True)
    assert team.settle() == []
    ann.restart()
    assert [held.sha for held in ann.bench.sync.held_back()] == [bad]
    for home in (ann, bob):
        assert "SPOILT" not in home.git("log", "-p", "--first-parent", "stack")
        assert len(home.log("card", "good")) == 1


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


@pytest.mark.parametrize("branch", ["stack", "layer/origin"])
def test_each_kind_of_bad_commit_is_named(team, ann, branch):
    clone, before = team.clone(branch), ann.text()
    (clone.folder / "link").symlink_to("metas.json")
    causes = {clone.commit({}): "symbolic link"}
    for files, cause in [
        ({"shop/notes.md": "Changed"}, "verbatim"),
        ({"back\\slash": "Text"}, "backslash"),
        ({".gitattributes": "* text"}, "git keeps"),
        ({"SHOP/a.md": "Text"}, "letter case"),
        ({"shop/manager.json": "[]"}, "name a work"),
        ({".layers/x.yaml": "layer: ["}, "YAML"),
        ({"metas.json": "Not JSON"}, "JSON"),
        ({"large": bytes(26 * 1024 * 1024)}, "25 MB"),
        ({"a.card/readme.md": "Text"}, "belongs to card"),
    ]:
        causes[clone.commit(files, "[origin] by hand")] = cause
    clone.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    clone.git("commit", "-m", "Add a submodule")
    causes[clone.git("rev-parse", "HEAD")] = "submodule"
    clone.git("push")
    held = {one.sha: one.cause for one in ann.sync().held_back}
    assert {sha: cause for sha, cause in causes.items() if cause in held.get(sha, "")} == causes
    assert ann.text() == before
    team.settle()


def test_a_layer_and_its_first_object_come_in_together(team, ann):
    clone = team.clone()
    clone.commit({".layers/incident.yaml": LAYER})
    clone.push({"outage.incident/readme.md": "The disk\n"})
    assert ann.sync().merged == 2
    assert ann.read("incident", "outage").body == "The disk"
    team.settle()


def test_a_newer_format_is_refused(team, ann):
    team.clone().push({"metas.json": '{"version": 99}'})
    with ann.refused(Conflict, "newer"):
        ann.sync()


def test_a_notice_about_what_is_no_commit_is_passed_over(team, ann):
    clone = team.clone("layer/card")
    named = ["1" * 40, clone.git("rev-parse", "HEAD^{tree}"), "nonsense"]
    notices = "\n".join(f"Held-Back-{name}: Because." for name in named)
    clone.push({"new.card/readme.md": "New\n"}, f"[card] merge changes from another home\n\n{notices}")
    assert ann.sync().held_back == []
    assert ann.read("card", "new").body == "New"
