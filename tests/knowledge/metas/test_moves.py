from memorytalk.errors import Exists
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
