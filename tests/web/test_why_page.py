from playwright.sync_api import expect

from tests.app.why.test_code import make_shop
from tests.support.browser import PHONE, assert_accessible, press


def test_code_is_explained_from_a_projects_page_and_from_the_palette(page, new_page, server):
    for name in ("kiosk", "stall"):
        server.cli("project", "learn", cwd=make_shop(server.root / name))
    server.cli("meta", "write", "card", "kiosk/keys", "--body", "Never drop the `key`.", "--field", "paths=src/**")
    page.goto("/projects?name=kiosk")
    asked, answer = page.get_by_label("File, lines or commit"), page.get_by_role("article")
    asked.fill("src/pay.py:99")
    press(page, "Explain")
    expect(page.get_by_role("alert")).to_contain_text("There are no such lines in src/pay.py")
    asked.fill(" src/pay.py ")
    asked.press("Enter")
    expect(answer).to_contain_text("A retry charged people twice.")
    note = page.get_by_role("region", name="Cards and instructions about this code").get_by_role("listitem")
    expect(note.get_by_role("link", name="keys")).to_have_attribute("href", "/knowledge/card?path=kiosk/keys")
    expect(note.locator("code")).to_have_text("key")
    assert_accessible(page)

    page.get_by_role("link", name="Why is line 2 here?").click()
    expect(asked).to_have_value("src/pay.py:2")
    expect(answer.get_by_role("link", name="Keys for every charge")).to_be_visible()
    answer.get_by_role("paragraph").filter(has_text="Written by").get_by_role("link").click()
    page.get_by_role("region", name="Files that it changed").get_by_role("link").click()
    expect(asked).to_have_value("src/pay.py")

    phone = new_page(locale="zh-CN", **PHONE)
    phone.goto("/")
    expect(phone.get_by_role("heading", level=1)).to_be_visible()
    phone.keyboard.press("Control+k")
    phone.get_by_role("combobox").fill("src/pay.py:2")
    phone.get_by_role("option", name="src/pay.py:2 的由来").click()
    expect(phone.get_by_role("alert")).to_contain_text("kiosk, stall")
    phone.get_by_label("项目").select_option("stall")
    expect(phone.get_by_role("article")).to_contain_text("写入它的提交")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
