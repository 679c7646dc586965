"""Whatever someone pushes with plain git is still there after every sync."""

import os
import random

import pytest

from memorytalk.knowledge.briefing.selection import Audience
from tests.knowledge.metas.desk import files_on
from tests.support.instance import Instance

CARD, POSITION = "shop/retries.card/readme.md", "shop/how.issue/positions/Twice.md"
GOOD = {f"zebra {number}.card/readme.md": f"Zebra {number}\n" for number in range(9)}


def pulled(clone):
    clone.git("pull", "--ff-only")
    return files_on(clone.folder, "HEAD")


@pytest.mark.parametrize("branch", ["stack", "layer/card"])
def test_a_card_that_does_not_fit_stays_and_is_not_recalled_until_it_is_mended(team, ann, branch):
    clone, bob = team.clone(branch), team.join("bob", Instance.workbench)
    clone.push(GOOD | {"odd.card/readme.md": "---\ncolour: red\npinned: true\n---\nZebra stripes\n"})
    written = files_on(clone.folder, "HEAD")

    def recalled():
        brief = bob.bench.query_briefs.for_query("zebra", Audience(), budget=4000)
        return {item.path for item in brief.items + brief.weaker}

    assert [(one.path, "colour" in one.message) for one in ann.sync().unfit] == [("odd", True)]
    team.settle(unfit=["odd"])
    assert pulled(clone) == written
    assert "colour" in bob.read("card", "odd").unfit
    assert recalled() == {f"zebra {number}" for number in range(9)}

    bob.edit("card", "odd", colour=None)
    assert "odd" in recalled()


def test_a_typo_that_is_fixed_in_an_origin_file_stays_fixed(team, ann, bob):
    (clone := team.clone()).push({"shop/notes.md": "Mended"})
    team.settle()
    assert bob.read("origin", "shop/notes.md").content == "Mended"
    assert pulled(clone) == files_on(bob.folder, "stack")


def test_a_card_with_windows_line_ends_reads_like_any_other(team, ann):
    team.clone().push({"new.card/readme.md": "\ufeff---\r\ntags: [a]\r\n---\r\nOne\r\nTwo\r\n"})
    assert ann.sync().unfit == []
    assert (ann.read("card", "new").fields, ann.read("card", "new").body) == ({"tags": ["a"]}, "One\nTwo")


@pytest.mark.parametrize("branch", ["stack", "layer/origin"])
@pytest.mark.slow
def test_what_no_home_can_hold_is_named_and_stays_on_the_remote(team, ann, bob, branch):
    clone = team.clone(branch)
    (clone.folder / "link").symlink_to("metas.json")
    causes = {clone.commit({"beside.md": "Text"}): "symbolic link"}
    bad = [
        ("back\\slash", "Text", "backslash"),
        (".gitignore", "*.tmp", "git keeps"),
        ("SHOP/a.md", "Text", "letter case"),
        ("shop/manager.json", "[]", "name a work"),
        (".layers/x.yaml", "layer: [", "YAML"),
        ("large", bytes(26 * 1024 * 1024), "25 MB"),
        ("a.card", "Text", "card"),
    ]
    for number, (file, text, cause) in enumerate(bad):
        causes[clone.commit({file: text, f"beside {number}.md": "Text"})] = cause
    clone.git("push")
    written, held_back = files_on(clone.folder, "HEAD"), ["link", *(file for file, _, _ in bad)]

    held = {one.sha: one.cause for one in ann.sync().held_back}
    assert {sha: cause for sha, cause in causes.items() if cause in held.get(sha, "")} == causes
    assert len([file for file in ann.files() if file.startswith("beside")]) == len(causes)
    for home in (ann, bob, team.join("late")):
        home.origin(f"from {home.by.name}.md")
        home.sync()
        home.restart()
    team.settle(held_back=held_back if branch == "stack" else [])
    assert pulled(clone).items() > written.items()
    assert [one.sha for one in ann.bench.sync.held_back()] == list(held)[::-1]

    clone.git("rm", "--", *(f":(literal){file}" for file in held_back))
    clone.push({})
    team.settle()
    assert pulled(clone).keys().isdisjoint(held_back)


def test_a_name_that_is_not_utf8_and_a_submodule_stay_as_they_were(team, ann):
    clone = team.clone()
    (clone.folder / os.fsdecode(b"caf\xe9.md")).write_text("Text")
    clone.git("add", "--all")
    clone.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},shop/module")
    clone.git("commit", "-m", "Add two")
    clone.git("push")
    written = set(clone.git("ls-tree", "-r", "HEAD").splitlines())
    ann.origin("later.md")
    assert len(ann.sync().held_back) == 1
    clone.git("pull", "--ff-only")
    assert set(clone.git("ls-tree", "-r", "HEAD").splitlines()) > written
    clone.git("fsck", "--strict")


def test_a_file_that_is_held_back_takes_no_folder_of_its_name_from_other_homes(team, ann, bob):
    ((clone := team.clone()).folder / "docs").symlink_to("shop")
    clone.push({})
    ann.origin("docs/guide.md")
    team.settle(held_back=["docs", "docs/guide.md"])
    assert "docs/guide.md" in bob.files()


def test_the_objects_of_a_layer_that_is_held_back_stay_too(team, ann, bob):
    team.clone().push(files := {".layers/x.yaml": "layer: [", "one.x/readme.md": "Text"})
    ann.origin("later.md")
    team.settle(held_back=files)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_objects_that_do_not_fit_can_be_read_and_merged_and_lose_no_byte(team, ann, seed):
    choose, bob = random.Random(seed), team.join("bob", Instance.workbench)
    names = ["id", "claim", "rank", "links", "decision", "disputes", "question", "tags", "issue", "anchors", "anchored"]
    values = ["[]", "[[1]]", "{a: b}", "[{a: b}]", "x", "{position: [p1]}", "p0"]

    def damaged():
        fields = "".join(f"{name}: {choose.choice(values)}\n" for name in choose.sample(names, 7))
        return f"---\n{fields}odd: 1\n---\nZebra ".encode() + choose.choice([b"text", b"caf\xe9", b"\0"])

    bob.sync()
    files = {file: damaged() for file in (CARD, POSITION, "shop/how.issue/readme.md", "new.issue/readme.md")}
    team.clone().push(files)
    bob.edit("card", "shop/retries", "Meanwhile")
    bob.act("position", "shop/how", claim="Thrice")
    unfit = bob.sync().unfit
    team.settle(unfit=[one.path for one in unfit])

    stored = {file.read_bytes() for file in bob.folder.rglob("*.md")}
    assert stored > set(files.values())
    assert all(word in str([stored, bob.files()]) for word in ("Meanwhile", "Thrice"))
    assert [bob.read(one.layer, one.path).unfit for one in unfit] == [one.message for one in unfit]
    assert bob.bench.query_briefs.for_query("zebra", Audience()).items == []
    assert bob.bench.search("zebra", limit=5, by=bob.by).hits
