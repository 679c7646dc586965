from playwright.sync_api import expect

from tests.support import git, make_repository


def test_a_repository_that_cannot_be_read_says_why_and_can_be_removed(page, new_page, api, server):
    git(server.root, "init", "empty")
    for folder in (server.root / "empty", make_repository(server.root / "shop")):
        api.sources.learn(str(folder))
    (server.root / "shop").rename(server.root / "elsewhere")

    page.goto("/projects?name=empty")
    expect(page.get_by_role("note")).to_contain_text("has no commit yet")
    expect(page.get_by_text("Reading…")).to_be_hidden()
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", name="shop")).to_be_visible()
    expect(page.get_by_role("note")).to_contain_text(f"no longer at {server.root / 'shop'}")

    (chinese := new_page(locale="zh-CN")).goto("/projects")
    expect(chinese.get_by_role("note")).to_contain_text("仓库已不在")
    chinese.goto("/settings/projects")
    chinese.get_by_role("button", name="移除 shop").click()
    chinese.get_by_role("dialog").get_by_role("button", name="移除").click()
    expect(page.get_by_text("No repository yet")).to_be_visible()

    server.cli("project", "learn", str(server.root / "elsewhere"))
    expect(page.get_by_text("Up to commit")).to_be_visible()
    assert "project set shop --learn" in server.cli("project", "remove", "shop")
