from pathlib import Path

from playwright.sync_api import expect

from tests.app.why.test_code import make_shop
from tests.base.history.test_blame import CHARGE


def test_a_line_of_the_diff_says_why_it_is_there(page, new_page, api, server):
    shop, work = make_shop(server.root / "kiosk"), api.works.create("Simplify charging").id
    server.cli("project", "learn", cwd=shop)
    server.cli("meta", "write", "card", "kiosk/keys", "--body", "Never drop the key.", "--field", "paths=src/**")
    tree = Path(api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd)
    first, _, last = CHARGE.splitlines(keepends=True)
    (tree / "src/pay.py").write_text(f"import gateway\nimport time\nimport os\n{first}{last}")
    page.goto(f"/works/{work}?panel=diff")
    story = page.get_by_role("region", name="Why this line is here")

    page.get_by_role("button", name="Why is line 3 of src/pay.py here?").click()
    expect(story).to_contain_text("Not committed yet.")
    page.get_by_role("button", name="Why is line 2 of src/pay.py here?").last.click()  # The removed one.
    expect(story).to_contain_text("A retry charged people twice.")
    expect(story).to_contain_text("Never drop the key.")
    expect(story.get_by_role("link", name="Keys for every charge")).to_be_visible()
    story.get_by_role("button", name="Close").click()
    expect(story).to_be_hidden()

    page = new_page(locale="zh-CN")
    page.goto(f"/works/{work}?panel=diff")
    page.get_by_role("button", name="src/pay.py 第 5 行为何存在？").click()
    expect(page.get_by_role("region", name="这一行的由来")).to_contain_text("写入它的提交")
