import re

import pytest
from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.browser import PHONE, assert_accessible


@pytest.fixture
def work(api):
    return api.works.create("Ship the release").id


def frame(page, name):
    return page.get_by_role("article", name=name, exact=True)


def screen(page):
    return page.locator(".xterm-rows")


def focus_terminal(page):
    page.locator("[data-connection=live] .xterm-screen").click()


def run(page, command):
    page.keyboard.insert_text(command)
    page.keyboard.press("Enter")


def choose(page, within, menu, item):
    within.get_by_role("button", name=menu).click()
    page.get_by_role("menuitem", name=item).click()


@pytest.mark.smoke
def test_a_terminal_takes_typing_chinese_and_pastes_and_scrolls_copies_and_resizes(page, api, server, work):
    shell = api.worklets.attach(work, "bash://").id
    api.worklets.send(work, shell, "echo early-$((1+1)); seq 150")
    wait_until(lambda: "\n150\n" in api.worklets.screen(work, shell).text)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"/works/{work}")
    focus_terminal(page)
    expect(screen(page)).to_contain_text("150")
    expect(screen(page)).not_to_contain_text("early-2")
    page.mouse.wheel(0, -3000)
    expect(screen(page)).to_contain_text("early-2")

    page.keyboard.type("echo typed$((2+2))\n")
    expect(screen(page)).to_contain_text("typed4")

    page.keyboard.type("clear; printf '[%s]\\n' ")
    input_method = page.context.new_cdp_session(page)
    input_method.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    input_method.send("Input.insertText", {"text": "你好"})
    expect(screen(page)).to_contain_text("你好")
    page.keyboard.press("Enter")
    wait_until(lambda: api.worklets.screen(work, shell).text.startswith("[你好]\n"))

    expect(screen(page).locator("> div").first).to_have_text("[你好]")
    page.locator(".xterm-screen").dblclick(position={"x": 14, "y": 6})
    page.keyboard.press("Control+Shift+C")
    assert page.evaluate("navigator.clipboard.readText()") == "你好"
    page.keyboard.type("printf '<%s>' ")
    page.keyboard.press("Control+V")
    page.keyboard.press("Enter")
    expect(screen(page)).to_contain_text("<你好>")

    def width():
        return int(server.tmux("display-message", "-p", "-t", f"={shell}:", "#{pane_width}"))

    page.keyboard.press("Control+Shift+X")
    expect(page.get_by_role("button", name="Worklet actions")).to_be_focused()
    before = width()
    page.get_by_role("button", name="Show or hide the details").click()
    wait_until(lambda: width() > before + 30)
    assert_accessible(page)


def test_a_phone_answers_what_a_desk_asked_and_both_come_back_after_a_restart(page, new_page, api, server, work):
    api.worklets.attach(work, "bash://")
    phone = new_page(**PHONE)
    for each in (page, phone):
        each.goto(f"/works/{work}")
    focus_terminal(page)
    run(page, 'read -p "Go on$((1+1))? " answer; echo "said:$answer"')
    expect(screen(phone)).to_contain_text("Go on2?")
    for key in ("y", "Enter"):
        phone.get_by_role("group", name="Keys").get_by_role("button", name=key, exact=True).tap()
    expect(screen(page)).to_contain_text("said:y")
    assert_accessible(phone)

    port = server.settings.home.server().port
    server.cli("server", "stop")
    expect(frame(page, "bash w1").get_by_role("status")).to_contain_text("Reconnecting")
    server.cli("server", "start", "--port", port)
    focus_terminal(page)
    run(page, "echo still:$answer; exit 3")
    for each in (page, phone):
        expect(frame(each, "bash w1")).to_contain_text(re.compile("still:y.*ended with code 3", re.DOTALL))
    page.get_by_role("button", name="Resume").click()
    expect(phone.locator("[data-connection=live]")).to_be_visible()


def test_a_web_page_is_framed_and_cannot_read_the_token(page, api, work):
    address = "http://127.0.0.1:9999/"
    probe = "<body><script>try { document.write(parent.localStorage.length) } catch { document.write('no') }</script>"
    page.route(f"{address}**", lambda route: route.fulfill(content_type="text/html", body=probe))
    api.worklets.attach(work, address)
    page.goto(f"/works/{work}")
    expect(page.frame_locator("iframe").locator("body")).to_have_text("no")
    expect(page.get_by_role("link", name="Open in a tab")).to_have_attribute("href", address)


def test_worklets_are_opened_arranged_and_closed_and_the_work_is_archived(page, api, server, work):
    def layout():
        return [(each.id.rpartition("-")[2], each.column) for each in api.worklets.all(work)]

    page.goto(f"/works/{work}")
    page.get_by_role("button", name="Open a worklet").click()
    dialog = page.get_by_role("dialog")
    folder = server.root / "50%20 #1"
    dialog.get_by_label("Directory").fill(str(folder))
    dialog.get_by_label("First command").fill("echo first-$((1+1))")
    dialog.get_by_role("button", name="Open").click()
    expect(dialog.get_by_role("alert")).to_contain_text("does not exist")
    assert_accessible(page)
    folder.mkdir()
    dialog.get_by_role("button", name="Open").click()
    expect(screen(page)).to_contain_text("first-2")
    expect(page.locator(".xterm textarea")).to_be_focused()
    expect(page).to_have_url(re.compile(f"worklet={work}-w1"))

    api.worklets.attach(work, f"{server.url}/docs")
    expect(frame(page, "http w2").get_by_role("link", name="Open in a tab")).to_be_visible()
    expect(page.locator("iframe")).to_have_count(0)

    page.get_by_role("button", name="Add a column", exact=True).click()
    page.get_by_role("button", name="Column 2").click()
    page.get_by_label("Column name").fill("Preview")
    page.keyboard.press("Enter")
    preview = page.get_by_role("region", name="Preview")
    frame(page, "http w2").get_by_role("heading").drag_to(preview)
    expect(frame(preview, "http w2")).to_be_visible()
    frame(page, "bash w1").get_by_role("heading").drag_to(preview, target_position={"x": 60, "y": 60})
    wait_until(lambda: layout() == [("w1", "c2"), ("w2", "c2")])
    choose(page, frame(preview, "bash w1"), "Worklet actions", "Move down")
    wait_until(lambda: layout() == [("w2", "c2"), ("w1", "c2")])
    choose(page, page.get_by_role("region", name="Column 1"), "Column actions", "Remove the column")
    choose(page, preview, "Column actions", "Collapse")
    page.get_by_role("button", name="Expand Preview").click()
    assert [column.alias for column in api.works.columns(work)] == ["Preview"]

    frame(page, "bash w1").get_by_role("button", name="Maximise").click()
    expect(frame(page, "http w2")).to_be_hidden()
    page.get_by_role("button", name="Restore").click()
    choose(page, frame(page, "http w2"), "Worklet actions", "Close the worklet")
    dialog.get_by_role("button", name="Close the worklet").click()
    wait_until(lambda: layout() == [("w1", "c2")])

    page.get_by_role("heading", level=1).get_by_role("button").click()
    page.get_by_label("Goal", exact=True).fill("Ship <b>1.0</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1).get_by_role("button")).to_have_text("Ship <b>1.0</b>")
    choose(page, page, "Work actions", "Archive")
    dialog.get_by_label("Outcome").select_option("dropped")
    dialog.get_by_label("Reason").fill("Not this year")
    dialog.get_by_role("button", name="Archive").click()
    expect(page.get_by_text("This work is archived. Not this year")).to_be_visible()
    assert api.works.get(work).outcome == "dropped"
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    assert "alice" in api.works.viewers(work).current
    page.locator("a[href='/']").first.click()
    wait_until(lambda: "alice" not in api.works.viewers(work).current)
