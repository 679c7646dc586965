import pytest

from memorytalk.errors import Conflict, Exists, NotFound
from memorytalk.knowledge.metas.decisions import DecisionRequest, record_decision
from tests.knowledge.metas.desk import assert_sound


def test_links_in_every_layer_follow_a_move(desk, issue):
    desk.act("decide", issue, position="p1", card="fact")
    desk.write("card", "fact two", links=["fact two"])
    desk.write("card", "index", links=["fact", "fact#part", "fact two"])
    desk.move("card", "fact", "shop/")
    desk.move("card", "fact two", "second")
    assert desk.read("card", "index").fields["links"] == ["shop/fact", "shop/fact#part", "second"]
    assert desk.read("card", "second").fields["links"] == ["second"]
    assert desk.read("issue", issue).fields["decision"]["card"] == "shop/fact"
    assert desk.problems() == []
    assert_sound(desk.folder)


def test_sources_follow_an_origin_file_even_into_a_folder_of_its_name(desk):
    desk.origin("notes")
    desk.write("card", "fact", sources=["notes", "https://example.com/notes"])
    desk.move("origin", "notes", "notes/first.md")
    assert desk.read("card", "fact").fields["sources"] == ["notes/first.md", "https://example.com/notes"]
    assert (desk.folder / "notes/first.md").is_file()


def test_a_title_can_change_only_its_case(desk):
    desk.write("card", "shop/api")
    desk.manage("shop/api")
    desk.move("card", "shop/api", "shop/API")
    assert desk.files() == {"shop/API.card/readme.md", "shop/API.card/manager.json"}
    assert [folder.name for folder in (desk.folder / "shop").iterdir()] == ["API.card"]


def test_a_slash_moves_an_object_to_the_top(desk):
    desk.write("card", "shop/fact")
    assert desk.move("card", "shop/fact", "/").path == "fact"


def test_a_move_never_overwrites(desk):
    desk.write("card", "a")
    desk.write("card", "b")
    for taken in ("b", "B"):
        with desk.refused(Exists):
            desk.move("card", "a", taken)


def test_links_in_a_text_follow_a_move_in_both_directions(desk):
    desk.origin("shop/terms.pdf")
    desk.write(
        "card", "shop/重试 twice", "See [terms](terms.pdf), [code](src/retry.py) and [web](https://example.com/a)."
    )
    href = "../重试%20twice.card/readme.md"
    code = f"`[a]({href})`\n\n```\n[a]({href})\n```"
    desk.write("card", "shop/index", f'[a]({href}#why "Title") [b](<重试 twice>) [c]\n\n[c]: {href}\n\n{code}')
    moved = desk.move("card", "shop/重试 twice", "billing/重试 (2)")
    new = "../../billing/重试%20%282%29.card"
    assert desk.read("card", "shop/index").body == (
        f'[a]({new}/readme.md#why "Title") [b]({new}) [c]\n\n[c]: {new}/readme.md\n\n{code}'
    )
    assert moved.body == "See [terms](../../shop/terms.pdf), [code](src/retry.py) and [web](https://example.com/a)."
    desk.move("origin", "shop/terms.pdf", "billing/")
    assert "[terms](../terms.pdf)" in desk.read("card", moved.path).body


def test_a_folder_renamed_by_hand_keeps_its_history_and_links(desk):
    desk.write("card", "old", "A fact.")
    desk.write("card", "index", "Cards.", links=["old"])
    (desk.folder / "old.card").rename(desk.folder / "new.card")
    assert [(edit.path, edit.problem) for edit in desk.status()] == [("old", None), ("new", None)]
    assert len(desk.commit().committed) == 2
    assert [revision.path for revision in desk.log("card", "new")] == ["new", "old"]
    assert (desk.read("card", "index").fields["links"], desk.status()) == (["new"], [])


def test_a_folder_renamed_to_a_refused_name_is_not_deleted(desk):
    desk.write("card", "old", "A fact.")
    desk.write("card", "taken", "Another.")
    (desk.folder / "old.card").rename(desk.folder / "Taken.card")
    assert (len(desk.commit().refused), desk.read("card", "old").body) == (2, "A fact.")


def test_an_old_path_names_the_new_one_to_whoever_reads_or_writes_there(desk):
    seen = desk.write("card", "first", "A fact.").rev
    desk.move("card", "first", "second")
    desk.move("card", "second", "shop/third")
    card = desk.address("card", "first")
    for use in (
        lambda: desk.read("card", "first"),
        lambda: desk.edit("card", "first", "Edited."),
        lambda: desk.act("dispute", "first", claim="Wrong."),
        lambda: record_decision(desk.metas, card, DecisionRequest(choose="Another."), base_rev=seen, by=desk.by),
    ):
        with desk.refused(NotFound, "has moved to 'shop/third'"):
            use()
    assert desk.bench.lookup.read("first", None, by=desk.by).id == "shop/third"
    assert desk.bench.lookup.read("first", "card", by=desk.by).id == "shop/third"
    desk.remove("card", "shop/third")
    with desk.refused(NotFound, "There is no"):
        desk.read("card", "first")


def test_a_move_alone_does_not_outdate_a_revision(desk):
    seen = desk.write("card", "old", "A fact.").rev
    desk.move("card", "old", "new")
    assert desk.edit("card", "new", "Mine.", base_rev=seen).body == "Mine."
    with desk.refused(Conflict, "has changed"):
        desk.edit("card", "new", "Theirs.", base_rev=seen)


def test_reverting_a_move_takes_later_links_and_edits_along(desk):
    desk.write("card", "shop/terms")
    desk.write("card", "shop/old", "See [terms](terms).")
    desk.write("card", "shop/index", "[It](old)", links=["shop/old"])
    moved = desk.move("card", "shop/old", "new")
    desk.write("card", "later", "[It](new)", links=["new"])
    desk.write("issue", "Question", "[It](../new.card)")
    desk.edit("card", "new", f"{moved.body} And more.")
    desk.revert(moved.rev)
    index, later = desk.read("card", "shop/index"), desk.read("card", "later")
    assert (index.body, index.fields) == ("[It](old)", {"links": ["shop/old"]})
    assert (later.body, later.fields) == ("[It](../shop/old.card)", {"links": ["shop/old"]})
    assert desk.read("issue", "Question").body == "[It](../shop/old.card)"
    assert desk.read("card", "shop/old").body == "See [terms](../terms.card). And more."
    assert desk.problems() == []
    with desk.refused(Conflict, "already undone"):
        desk.revert(moved.rev)
    assert_sound(desk.folder)


def test_reverting_the_move_of_an_origin_file_takes_later_sources_along(desk):
    desk.origin("old.md")
    moved = desk.move("origin", "old.md", "new.md")
    desk.write("card", "fact", sources=["new.md"])
    desk.revert(moved.rev)
    assert desk.read("card", "fact").fields["sources"] == ["old.md"]


def test_reverting_a_move_neither_replaces_nor_moves_another_object(desk):
    desk.write("card", "old", "A fact.")
    moved = desk.move("card", "old", "new")
    desk.write("card", "old", "Another.")
    with desk.refused(Conflict, "cannot go back"):
        desk.revert(moved.rev)
    desk.remove("card", "old")
    desk.remove("card", "new")
    desk.write("card", "new", "A third.")
    with desk.refused(Conflict):
        desk.revert(moved.rev)


@pytest.mark.parametrize("other", ["notes 2", "notes#2"])
def test_a_move_does_not_warn_about_an_issue_that_cites_a_similar_path(desk, issue, other):
    desk.origin("notes")
    desk.origin(other)
    desk.act("argue", issue, position="p1", text="Measured", evidence=[other])
    desk.act("link", issue, type="related", target="missing")
    assert desk.move("origin", "notes", "attic/").warnings == []


def test_evidence_follows_only_the_origin_file_that_moved(desk, issue):
    desk.origin("C")
    desk.origin("C# notes")
    desk.act("argue", issue, position="p1", text="Measured", evidence=["C", "C#pointers", "C# notes"])
    desk.move("origin", "C", "attic/")
    argument = desk.read("issue", issue).positions[0].arguments[-1]
    assert argument.evidence == ["attic/C", "attic/C#pointers", "C# notes"]
