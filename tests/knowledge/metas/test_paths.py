import unicodedata

import pytest

from memorytalk.errors import BadPath, Exists, Guarded
from memorytalk.knowledge.metas.paths import parse_address
from tests.knowledge.metas.desk import assert_sound
from tests.support import git


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("a/../b", r"'\.\.'"),
        (".git/x", "git keeps"),
        ("a/.GIT/x", "git keeps"),
        ("git~1/x", "git keeps"),
        (".g\u200cit/x", "control character"),  # A Mac reads this as .git.
        ("a\\b", "backslash"),
        ("a\0b", "control character"),
        ("a\nb", "control character"),
        ("a.card/b", "do not nest"),
        ("a.ISSUE/b", "do not nest"),
        ("a.card.card", "ends in .card"),
        ("/a", "slash"),
        ("x" * 300, "longer than 255"),
        ("长" * 90, "255 bytes"),
        ("a/" * 17 + "b", "nested"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_bad_path_is_refused_with_its_cause(path, cause):
    with pytest.raises(BadPath, match=cause):
        parse_address("card", path, ["origin", "issue", "card"])


def test_a_file_and_a_folder_never_replace_each_other(desk):
    desk.write("card", "shop/fact")
    desk.origin("notes")
    with desk.refused(Exists, "is a folder"):
        desk.origin("shop")
    with desk.refused(Exists, "is a file"):
        desk.origin("notes/x")
    with desk.refused(Exists, "is a file"):
        desk.write("card", "notes/x")


def test_control_files_cannot_be_written_as_origin(desk):
    for path in ("metas.json", "Metas.JSON", "shop/manager.json", "manager.json/x", ".layers/x.yaml"):
        with desk.refused(Guarded, path):
            desk.origin(path, b"[]")
    assert desk.origin("shop/metas.json").path == "shop/metas.json"


def test_spellings_that_a_mac_would_merge_are_one_object(desk):
    desk.write("card", "shop/Café")
    for same in (unicodedata.normalize("NFD", "shop/Café"), "shop/Café ", "shop/Café.card", "shop/CAFÉ"):
        with desk.refused(Exists, "Café"):
            desk.write("card", same)
    with desk.refused(Exists, "'shop' exists"):
        desk.write("card", "Shop/other")


def test_odd_titles_are_written_read_found_linked_and_cloned(desk, tmp_path):
    titles = ["ADR 7: queue or cron?", "#12", "100% done", "*draft*", "-n", 'say "hi"', "配置"]
    for number, title in enumerate(titles):
        desk.write("card", title, f"marker{number}x")
        assert desk.read("card", title).title == title
        assert desk.found(f"marker{number}x")[0] == title
        assert title in desk.found(title)
    linker = desk.write("card", "index", links=titles)
    assert (linker.fields["links"], linker.warnings) == (titles, [])
    git(tmp_path, "clone", desk.folder, "clone")
    assert all((tmp_path / "clone" / f"{title}.card/readme.md").is_file() for title in titles)
    assert_sound(desk.folder)
