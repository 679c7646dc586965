from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.fixed_shop import FIXED, UNFIXED, shop_with_history
from tests.support.worktrees import write


def test_the_diff_lists_undone_fixes_and_removed_things(page, new_page, api, server):
    fix, removal = shop_with_history(shop := server.root / "till")
    work = api.works.create("Simplify").id
    folder = Path(api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd)
    write(folder, {"pay.py": UNFIXED + "purge_orders(db)\n"})
    page.goto(f"/works/{work}?panel=diff")
    findings = page.get_by_role("region", name="What history says about this change")
    undone, removed = (findings.get_by_role("listitem").nth(at) for at in (0, 1))
    expect(undone).to_contain_text(f"pay.py:2 undoes commit {fix[:12]}")
    expect(undone).to_contain_text("Fix <b>double</b> chargeThe bank calls again after a timeout.")
    expect(removed).to_contain_text(f"purge_orders was removed by commit {removal[:12]}")
    expect(page.get_by_role("button", name="Merge")).to_be_enabled()
    assert_accessible(page)

    (chinese := new_page(locale="zh-CN")).goto(f"/works/{work}?panel=diff")
    listed = chinese.get_by_role("region", name="与这份改动有关的历史")
    expect(listed).to_contain_text(f"pay.py:2 撤销了提交 {fix[:12]} 的改动")
    expect(listed).to_contain_text(f"purge_orders 已被提交 {removal[:12]} 删除")

    write(folder, {"pay.py": FIXED + "# Charges once.\n"})
    page.get_by_role("button", name="Refresh").click()
    expect(findings).to_be_hidden()
