import os
import shutil
import sys

import pytest

from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.hand_edits import uncommitted_diff


def test_a_hand_edit_survives_other_writes_and_holds_up_its_own_file(desk):
    desk.write("card", "a", "Old.")
    desk.by_hand("a.card/readme.md", "By hand.\n")
    desk.write("card", "b")
    with desk.refused(Conflict, "hand edit"):
        desk.edit("card", "a", "Through the API.")
    with desk.refused(Conflict, "hand edit"):
        desk.remove("card", "a")
    assert [(edit.path, edit.change) for edit in desk.status()] == [("a", "changed")]
    assert uncommitted_diff(desk.metas).patch.endswith("-Old.\n+By hand.\n")


def test_good_edits_are_committed_and_the_bad_one_is_named_and_untouched(desk):
    texts = {"a": "Good.\n", "bad": "---\ncolour: red\n---\n", "c": "Good too.\n"}
    for name, text in texts.items():
        desk.write("card", name)
        desk.by_hand(f"{name}.card/readme.md", text)
    result = desk.commit()
    assert [edit.path for edit in result.committed] == ["a", "c"]
    assert [(edit.path, "colour" in edit.problem) for edit in result.refused] == [("bad", True)]
    assert (desk.folder / "bad.card/readme.md").read_text() == texts["bad"]
    assert (desk.read("card", "a").body, desk.log("card", "a")[0].author) == ("Good.", "alice")


def test_objects_and_origin_are_added_and_removed_by_hand(desk):
    for name in ("gone", "emptied"):
        desk.write("card", name)
        desk.manage(name)
    shutil.rmtree(desk.folder / "gone.card")
    (desk.folder / "emptied.card/readme.md").unlink()
    desk.by_hand("new.card/README.md", "New.\n")
    desk.by_hand("notes.md", "Notes.\n")
    assert desk.commit().refused == []
    assert desk.files() == {"new.card/readme.md", "notes.md"}
    assert desk.status() == []


def test_hand_edits_pass_the_guard_and_other_writes_go_on(desk):
    desk.origin("notes.md")
    causes = {
        "notes.md": "stored as it came",
        "metas.json": "control file",
        "shop/manager.json": "control file",
        "file.card": "is a folder",
        "spaced .card/readme.md": "space",
        "twice.card.card/readme.md": "ends in .card",
        "outer.card/inner.card/readme.md": "cannot hold",
    }
    for file in causes:
        desk.by_hand(file, "[]")
    (desk.folder / "link.md").symlink_to("notes.md")
    result = desk.commit()
    problems = {edit.files[0]: edit.problem for edit in result.refused}
    assert result.committed == []
    assert all(cause in problems[file] for file, cause in (causes | {"link.md": "symbolic link"}).items()), problems
    assert desk.write("card", "shop/fact").path == "shop/fact"


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
def test_a_file_name_that_is_not_utf8_holds_up_nothing_else(desk):
    desk.by_hand(os.fsdecode("笔记.txt".encode("gbk")), "x")
    desk.by_hand("notes.md", "x")
    assert uncommitted_diff(desk.metas).files == ["notes.md"]
    result = desk.commit()
    assert ([edit.path for edit in result.committed], len(result.refused)) == (["notes.md"], 1)


def test_plain_git_sees_a_clean_folder_and_may_not_commit(desk):
    desk.write("card", "配置")
    desk.metas.checkout.refresh_git_index()
    assert desk.git("status", "--porcelain") == ""
    desk.by_hand("配置.card/readme.md", "By hand.\n")
    for options in ([], ["--no-verify"]):
        result = desk.git("commit", "-am", "Plain", *options, check=False)
        assert result.returncode != 0
        assert "memory.talk meta commit" in result.stderr


def test_gits_index_is_written_again_only_when_it_is_behind(desk):
    index = desk.metas.repository.folder / ".git/index"
    desk.write("card", "first")
    desk.metas.checkout.refresh_git_index()
    written = index.stat()
    desk.metas.checkout.refresh_git_index()
    assert (index.stat().st_ino, index.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    desk.write("card", "second")
    desk.metas.checkout.refresh_git_index()
    assert desk.git("status", "--porcelain") == ""
    index.unlink()
    desk.metas.checkout.refresh_git_index()
    assert desk.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_looking_at_a_layers_branch_is_not_taken_for_deleting_the_rest(desk):
    desk.write("card", "fact")
    desk.origin("notes.md")
    desk.metas.checkout.refresh_git_index()
    desk.git("switch", "layer/origin")
    with desk.refused(Conflict, "not on branch `stack`"):
        desk.commit()
    desk.edit("card", "fact", "Meanwhile.")
    desk.git("switch", "stack")
    assert desk.status() == []
    assert (desk.folder / "fact.card/readme.md").read_text() == "Meanwhile.\n"
