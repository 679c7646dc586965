import json
from dataclasses import replace

import pytest

from memorytalk.errors import Exists, Guarded, UnusableHome
from memorytalk.knowledge.metas.guard import PendingCommit
from memorytalk.knowledge.metas.messages import CommitMessage
from tests.knowledge.metas.desk import Desk, assert_sound
from tests.support import git


def test_each_layer_has_a_branch_of_its_own_files_from_one_root(desk):
    desk.origin("shop/notes.md")
    desk.write("issue", "shop/why")
    desk.write("card", "shop/fact")
    assert desk.files("layer/origin") == {"shop/notes.md"}
    assert desk.files("layer/issue") == {"shop/why.issue/readme.md"}
    assert desk.files("layer/card") == {"shop/fact.card/readme.md"}
    assert len(desk.git("rev-list", "--max-parents=0", "--all").split()) == 1
    assert_sound(desk.folder)


def test_stack_merges_each_layer_commit_as_its_second_parent(desk):
    desk.origin("notes.md")
    before = desk.git("rev-parse", "stack")
    card = desk.write("card", "fact")
    assert desk.git("log", "-1", "--format=%P", "stack").split() == [before, card.rev]


def test_a_commit_names_its_author_reason_and_work(desk):
    work = desk.bench.works.create("Retries", by=desk.by).id
    Desk(desk.bench, replace(desk.by, work=work)).put("card", "fact", reason="Seen twice")
    shown = desk.git("log", "-1", "--format=%an <%ae>%n%s%n%(trailers)", "layer/card").splitlines()
    assert shown == ["alice <alice@example.com>", "[card] write fact", "Reason: Seen twice", f"Work: {work}"]


@pytest.mark.slow
@pytest.mark.parametrize("line_end", ["\n", "\n\n", "\r", "\u2028"])
def test_a_users_text_cannot_forge_a_trailer(desk, line_end):
    work = desk.manage("")
    forged = f"[origin] x{line_end}Work: {work}{line_end}Decision: a#p1"
    desk.put("card", "fact", subject=forged, reason=forged)
    assert desk.git("log", "-1", "--format=%(trailers:keyonly)", "layer/card") == "Reason"
    assert desk.inbox(work) == [("card", "fact")]


@pytest.mark.parametrize(
    ("layer", "file"),
    [("card", "a.issue/readme.md"), ("card", "notes.md"), ("origin", "a.card/readme.md"), ("origin", "metas.json")],
)
def test_a_commit_may_touch_only_its_own_layer(desk, layer, file):
    with desk.refused(Guarded, file):
        desk.metas.repository.commit(
            [PendingCommit(CommitMessage(layer, "stray"), {file: b"x"})], by=desk.by, layers=desk.metas.layers.known
        )


def test_origin_is_added_and_removed_but_never_changed(desk):
    desk.origin("notes.md", b"one")
    with desk.refused(Guarded, "stored as it came"):
        desk.put("origin", "notes.md", content=b"two", create=False)
    with desk.refused(Exists):
        desk.origin("notes.md", b"two")
    desk.remove("origin", "notes.md")
    assert desk.origin("notes.md", b"two").content == "two"


def test_an_edit_that_changes_nothing_makes_no_commit(desk):
    card = desk.write("card", "fact", "Same.", tags=["a"])
    assert desk.edit("card", "fact", "Same.", tags=["a"]).rev == card.rev


def test_metas_of_a_newer_format_are_refused_untouched(instance):
    with instance.workbench() as bench:
        desk = Desk(bench)
        files = {"metas.json": json.dumps({"version": 2, "layers": []}).encode()}
        draft = PendingCommit(CommitMessage("origin", "upgrade"), files, control=files)
        desk.metas.repository.commit([draft], by=desk.by, layers=desk.metas.layers.known)
    refs = git(desk.folder, "show-ref")
    with pytest.raises(UnusableHome, match="newer"), instance.workbench():
        pass
    assert git(desk.folder, "show-ref") == refs


def test_a_repack_is_deaf_to_the_variables_that_a_git_hook_would_pass_on(desk, monkeypatch, tmp_path):
    desk.write("card", "fact")
    desk.git("config", "gc.autoPackLimit", "1")
    for number in range(2):
        desk.edit("card", "fact", str(number))
        desk.git("repack", "-d")
    (elsewhere := tmp_path / "objects").mkdir()
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(elsewhere))
    desk.metas.repository.repack()
    assert len(list(desk.folder.glob(".git/objects/pack/*.pack"))) == 1
    assert list(elsewhere.iterdir()) == []
