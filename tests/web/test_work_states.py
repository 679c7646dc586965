"""What a work's page shows and offers when the work is failing, blocked, reopened or stuck."""

import re
import shlex
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.support import make_repository, wait_until
from tests.support.asking import ASKING_AGENT
from tests.support.browser import PHONE, ROOT, assert_accessible


def test_a_phone_says_that_a_work_is_failing_and_then_that_it_has_landed(new_page, api, server):
    shop, work = make_repository(server.root / "shop"), api.works.create("Put soup on the menu").id
    folder = Path(api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd)
    server.cli("project", "set", "shop", "--check", "cat menu")
    api.delivery.check(work)
    phone = new_page(**PHONE)
    phone.goto(f"/works/{work}")
    for _ in range(2):
        phone.get_by_role("link", name="Check failed").tap()
        expect(phone.get_by_text("It exited with 1")).to_be_visible()
        phone.get_by_role("tab", name="Worklets").tap()
    assert_accessible(phone)
    (folder / "menu").write_text("Soup\n")
    server.cli("work", "merge", work)
    expect(phone.get_by_role("link", name="Landed")).to_be_in_viewport()


def test_an_answer_to_a_blocked_agent_needs_no_click_in_its_terminal(new_page, api, server):
    server.program("claude", ASKING_AGENT)
    work = api.works.create("Ship the release").id
    api.worklets.attach(work, "bash://")

    def blocked_agent():
        agent = api.worklets.attach(work, "claude://").id
        wait_until(lambda: api.worklets.get(work, agent).state == "blocked")
        return agent

    def answer(page, agent):
        expect(page.locator("[aria-current=true] [data-connection=live] textarea")).to_be_focused()
        page.keyboard.type("yes\n")
        wait_until(lambda: api.worklets.get(work, agent).state == "idle")

    desk, phone = new_page(), new_page(**PHONE)
    for page in (desk, phone):
        agent = blocked_agent()
        page.goto("/")
        page.get_by_role("region", name="Agents waiting for you").get_by_role("link").click()
        answer(page, agent)

    agent = blocked_agent()
    for page in (desk, phone):
        page.goto(f"/works/{work}?worklet={agent}&panel=conversation")
    # Keys that are meant for the tabs must not reach the agent.
    expect(desk.locator("[aria-current=true] [data-connection=live]")).to_be_visible()
    desk.get_by_role("tab", name="Conversation").press("ArrowRight")
    expect(desk.get_by_role("tab", name="Inbox", selected=True)).to_be_focused()
    phone.get_by_role("link", name="Go to its terminal").tap()
    answer(phone, agent)


def test_a_reopened_work_offers_a_new_worktree_of_its_repository(page, api, server):
    shop, work = make_repository(server.root / "shop"), api.works.create("Soup").id
    folder = Path(api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd)
    page.goto(f"/works/{work}")
    api.works.update(work, status="archived")
    wait_until(lambda: not folder.exists())
    page.get_by_role("button", name="Reopen").click()
    page.get_by_role("button", name="Open a worklet").click()
    expect(page.get_by_label("Directory")).to_have_value(str(shop))
    expect(page.get_by_label("own git branch")).to_be_checked()
    expect(page.locator(f"datalist option[value='{folder}']")).to_have_count(0)
    page.get_by_role("dialog").get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("article", name="bash w2")).to_be_visible()
    assert (folder / ".git").exists()
    assert [(each.cwd, each.cwd_in_repository) for each in api.worklets.all(work)] == [(str(folder), None)] * 2


def test_a_closed_worklets_conversation_stays_in_its_work(page, api, server):
    work = api.works.create("Count").id
    first, second = (api.worklets.attach(work, "bash://", prompt=f"echo {word}").id for word in ("numbat", "emu"))
    wait_until(lambda: api.worklets.rounds(work, first) and api.worklets.rounds(work, second))
    page.goto(f"/works/{work}")
    rounds = page.get_by_role("region", name="Rounds")
    api.worklets.detach(work, first)
    expect(rounds).to_contain_text("echo emu")
    page.get_by_label("Whose conversation").select_option(label="bash w1 (closed)")
    expect(rounds.get_by_text("echo numbat")).to_be_in_viewport()
    expect(page.get_by_role("textbox", name="Message")).to_be_hidden()
    assert_accessible(page)
    listed = server.cli("work", "worklets", work, "--closed")
    assert first in listed and second not in listed

    api.worklets.detach(work, second)
    page.goto(f"/works/{work}")
    expect(rounds).to_contain_text("echo emu")


def test_opening_the_start_brief_leaves_it_in_view(page, api, server):
    stand_in = shlex.join([sys.executable, "-I", "-S", str(next(ROOT.glob("tests/app/*/stand_in.py")))])
    server.program("claude", f'exec {stand_in} "$@"')
    for number in range(14):
        api.metas.write("card", f"Rule {number}", body="Holds.", fields={"pinned": True})
    work = api.works.create("Count").id
    agent = api.worklets.attach(work, "claude://", prompt="Count").id
    wait_until(lambda: len(api.worklets.rounds(work, agent)) == 2)
    page.set_viewport_size({"width": 1440, "height": 500})
    page.goto(f"/works/{work}?panel=conversation")
    rounds = page.get_by_role("region", name="Rounds")
    brief = rounds.get_by_role("button", name="Brief at the start")
    brief.click()
    expect(page.get_by_role("button", name="Latest")).to_be_visible()
    expect(brief).to_be_in_viewport()
    expect(rounds.get_by_role("listitem").first).to_be_in_viewport()


def test_a_wait_on_a_dropped_work_is_marked_wherever_it_is_shown(page, api, server):
    parent = api.works.create("Release").id
    build = api.works.create("Build", parent=parent).id
    ship = api.works.create("Ship", parent=parent, after=[build]).id
    page.goto(f"/works/{ship}")
    expect(page.get_by_text("Waiting", exact=True)).to_be_visible()
    api.works.update(build, outcome="dropped")
    expect(page.get_by_role("note")).to_contain_text(re.compile("Build.*Dropped.*will not end"))
    expect(page.get_by_text("Stuck", exact=True)).to_be_visible()
    expect(page.get_by_role("treeitem", name="Ship").get_by_label("Waits on a dropped work")).to_be_visible()
    assert f"{build} (dropped)" in server.cli("work", "show", ship)
    assert f"after {build[-8:]} (dropped)" in server.cli("work", "list")

    page.goto(f"/works/{parent}?panel=children")
    row = page.get_by_role("tabpanel").get_by_role("link", name="Ship")
    expect(row).to_contain_text(re.compile(r"Stuck.*Build \(dropped\)"))
    api.works.update(build, status="running")
    expect(row).to_contain_text("Waiting")
