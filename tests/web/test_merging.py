from pathlib import Path

from playwright.sync_api import expect

from tests.support import git, make_repository, wait_until


def test_cancel_stops_a_merge_whose_check_is_running(page, api, server):
    shop, work = make_repository(server.root / "bistro"), api.works.create("Add the soup").id
    Path(api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd, "soup").write_text("1\n")
    server.cli("project", "set", "bistro", "--check", "sleep 600")
    before = git(shop, "rev-parse", "HEAD")
    page.goto(f"/works/{work}?panel=diff")
    page.get_by_role("button", name="Merge").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Merge").click()
    wait_until(lambda: api.delivery.progress(work).check)
    dialog.get_by_role("button", name="Cancel").click()
    expect(dialog).to_be_hidden()
    wait_until(lambda: api.delivery.progress(work).check.status == "interrupted")
    assert git(shop, "rev-parse", "HEAD") == before
    expect(page.get_by_text("Not landed").first).to_be_visible()
