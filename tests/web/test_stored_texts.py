"""Texts that the server stored in English are shown in Chinese, and the waits dialog sends only what was edited."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from memorytalk.errors import Conflict
from tests.support import git, make_repository


def test_what_the_server_stored_is_shown_in_chinese(new_page, api, server):
    page = new_page(locale="zh-CN")
    shop, work = make_repository(server.root / "shop"), api.works.create("Soup").id
    api.worklets.attach(work, f"bash://{shop}", worktree=True)
    api.set_project("shop", check="exit 3")
    api.delivery.check(work)
    page.goto(f"/works/{work}?panel=diff")
    expect(page.get_by_text("退出码为 3。")).to_be_visible()

    api.metas.write("card", "money", body="Cents.", fields={"pinned": True, "project": "shop"})
    server.cli("hook", "SessionStart", "--work", work, stdin='{"session_id": "s1"}')
    api.metas.edit("card", "money", body="Decimals.")
    page.goto(f"/works/{api.rules.revisit('money').id}?panel=inbox")
    expect(page.get_by_text("卡片 money 的影响范围")).to_contain_text("尚未更正")

    server.cli("project", "rename", "shop", "store")
    page.goto("/knowledge/card?path=money&tab=history")
    expect(page.get_by_text("项目 shop 现在是 store")).to_be_visible()

    api.metas.write("card", "重试 twice", body="Retry twice.")
    server.run("meta", "mv", "card", "重试 twice", "billing/", "--user", "alice", MEMORY_TALK_AGENT="claude")
    page.goto("/memory/review")
    expect(page.get_by_role("article").get_by_text("原名 重试 twice.card/readme.md")).to_be_visible()


def test_why_a_work_could_not_start_is_chinese_and_a_programs_output_is_unchanged(new_page, api, server):
    page, parent = new_page(locale="zh-CN"), api.works.create("Menu").id
    shop = make_repository(server.root / "shop")
    for name in (".gitignore", ".worktreeinclude"):
        (shop / name).write_text("*.env\n")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Include the settings")
    for number in range(60):
        (shop / f"{number}.env").write_text("PORT=1\n")
    soup = api.works.create("Soup").id
    Path(api.worklets.attach(soup, f"bash://{shop}", worktree=True).cwd, "menu").write_text("Leek\n")
    api.works.update(soup, outcome="done")

    server.program("claude", "exec cat")
    api.set_project("shop", setup="echo Copied nothing; exit 3")
    child = api.worklets.spawn(parent, f"claude://{shop}", "Print it", after=[soup], worktree=True).id
    page.goto(f"/works/{parent}?panel=inbox")
    expect(page.get_by_text("无法启动")).to_contain_text("在“改动”页重新运行准备命令")
    page.goto(f"/works/{child}?panel=diff")
    output = page.get_by_role("list", name="准备").locator("pre")
    expect(output).to_contain_text(re.compile(r"已并入 “Soup” 的改动\n已复制 0\.env.*，另有 \d+ 个\n"))
    expect(output).to_contain_text(re.compile(r"\nCopied nothing\n退出码为 3。"))

    git(shop, "branch", "gone")
    api.set_project("shop", setup="", base="gone")
    git(shop, "branch", "--delete", "gone")
    with pytest.raises(Conflict):
        api.worklets.spawn(parent, f"claude://{shop}", "Frame it", worktree=True)
    page.goto(f"/works/{parent}?panel=children")
    expect(page.get_by_role("tabpanel").get_by_role("link", name="Frame it")).to_contain_text(
        re.compile("无法启动：.*基准分支 gone")
    )


def test_the_waits_dialog_marks_a_dropped_work_and_spares_a_wait_added_during_the_save(page, api):
    old, mine, theirs = (api.works.create(goal).id for goal in ("Old", "Mine", "Theirs"))
    work = api.works.create("Ship", after=[old]).id
    api.works.update(old, outcome="dropped")

    def save_just_after_a_teammate(route):
        if route.request.method == "PATCH":
            api.works.update(work, after=[old, theirs])
        route.continue_()

    page.route(f"**/api/works/{work}", save_just_after_a_teammate)
    page.goto(f"/works/{work}")
    page.get_by_role("note").get_by_role("button", name="Edit").click()
    dialog = page.get_by_role("dialog", name="Parent and waits")
    expect(dialog.get_by_role("listitem")).to_have_text("OldDropped")
    dialog.get_by_role("button", name="Remove Old").click()
    dialog.get_by_role("combobox", name="Waits on").select_option(mine)
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    assert set(api.works.get(work).after) == {mine, theirs}
