import pytest

from memorytalk.knowledge.metas.tree import browse


@pytest.fixture
def tree(desk):
    for path in ("shop/a", "shop/a/b", "shop/a b", "shop/配置"):
        desk.write("card", path)
    desk.origin("shop/a.md")
    desk.manage("shop")
    return lambda path, limit=100, **query: browse(desk.metas, path, limit=limit, projects_of=lambda _: [], **query)


def test_a_folder_lists_objects_files_and_folders_but_no_control_files(tree):
    assert [item.path for item in tree("").items] == ["shop"]
    assert [(item.kind, item.name) for item in tree("shop").items] == [
        ("object", "a b.card"),
        ("object", "a.card"),
        ("file", "a.md"),
        ("dir", "a"),
        ("object", "配置.card"),
    ]
    assert [item.path for item in tree("", recursive=True, layer="origin").items] == ["shop/a.md"]


def test_pages_add_up_to_the_whole_listing(tree):
    for recursive in (False, True):
        pages = [tree("shop", 1, recursive=recursive)]
        while pages[-1].next:
            pages.append(tree("shop", 1, recursive=recursive, after=pages[-1].next))
        assert [item for page in pages for item in page.items] == tree("shop", recursive=recursive).items


def test_a_candidate_is_judged_as_a_write_would_be(tree):
    names = ["new.card", "new.md", "a.card", "A.card", "manager.json", "..", "new .card", "a.md\0"]
    assert [name for name in names if tree("shop", candidate=name).candidate["can"]] == ["new.card", "new.md"]
    assert "cannot hold" in tree("shop/a.card", candidate="other.md").candidate["reason"]
