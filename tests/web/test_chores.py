from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from tests.support import make_repository
from tests.support.forge import Forge
from tests.support.worktrees import commit


def test_from_an_issue_to_merged_children_and_a_conflict_handed_back(page, new_page, api, server):
    with closing(Forge(server, "gh")) as forge:
        forge.issues["team/shop", 12] = "The <b>menu</b> is short", "Add to it."
        page.goto(f"/works/{api.works.create('Another').id}")
        page.get_by_role("button", name="New work").first.click()
        page.get_by_label("Issue URL").fill(url := f"https://{forge.host}/team/shop/issues/12")
        page.get_by_role("dialog").get_by_role("button", name="Create").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("The <b>menu</b> is short")
    expect(page.get_by_role("link", name="Issue", exact=True)).to_have_attribute("href", url)

    server.program("claude", "exec sleep 600")
    shop, parent, children = make_repository(server.root / "bistro"), api.works.get("menu").id, []
    for dish in ("soup", "fish", "cake"):
        children.append(child := api.works.create(f"Add the {dish}", parent=parent).id)
        Path(api.worklets.attach(child, f"claude://{shop}", worktree=True).cwd, dish).write_text("ours\n")
        api.works.update(child, outcome="done")
    commit(shop, {"fish": "theirs\n"})
    (chinese := new_page(locale="zh-CN")).goto(f"/works/{parent}?panel=children")
    chinese.get_by_role("button", name="合并已完成的子工作").click()
    (dialog := chinese.get_by_role("dialog")).get_by_role("button", name="合并", exact=True).click()
    expect(dialog.get_by_role("listitem")).to_contain_text(
        ["已合入 Add the soup", "在 fish 有冲突", "未尝试 Add the cake"]
    )
    expect(dialog.get_by_role("button", name="把冲突交给智能体")).to_be_visible()

    page.goto(f"/works/{children[1]}?panel=diff")
    page.get_by_role("button", name="Merge").click()
    (dialog := page.get_by_role("dialog")).get_by_role("button", name="Merge").click()
    dialog.get_by_role("button", name="Hand the conflict to the agent").click()
    expect(page.get_by_text("Asked claude to resolve the conflict")).to_be_visible()
    assert api.works.get(children[1]).status == "running"
