from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_a_password_leads_to_the_view_that_was_asked_for_and_signing_out_ends_the_session(new_page, api):
    page = new_page(None)
    page.goto("/memory")
    page.get_by_label("Name").fill("alice")
    page.get_by_label("Password").fill("wrong horse")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("password")
    expect(page.get_by_label("Name")).to_have_value("alice")
    assert_accessible(page)

    page.get_by_label("Password").fill("correct horse")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Memory", exact=True).first).to_have_attribute("aria-current", "page")
    [session] = api.auth.keys()
    assert session.kind == "session"

    page.get_by_role("navigation").get_by_role("button", name="alice").click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert api.auth.keys() == []


def test_a_link_signs_in_once_and_a_revoked_session_is_signed_out(new_page, server, api):
    link = server.json("open", "--user", "alice")["url"]
    first, second = new_page(None), new_page(None)
    first.goto(link)
    expect(first.get_by_role("navigation").get_by_role("button", name="alice")).to_be_visible()
    assert first.url == f"{server.url}/"
    second.goto(link)
    expect(second.get_by_role("alert")).to_contain_text("memory.talk open")

    api.auth.revoke_key(api.auth.keys()[0].id)
    expect(first.get_by_label("Password")).to_be_visible()


def test_language_and_theme_follow_the_browser_until_they_are_chosen(new_page):
    page = new_page(locale="zh-CN", color_scheme="dark")
    page.goto("/")
    expect(page.get_by_role("link", name="首页")).to_be_visible()
    expect(page.locator("html")).to_have_class("dark")
    for choice in ("浅色", "English"):
        page.get_by_role("navigation").get_by_role("button", name="alice").click()
        page.get_by_role("menuitemradio", name=choice).click()
    page.reload()
    expect(page.get_by_role("link", name="Home")).to_be_visible()
    expect(page.locator("html")).not_to_have_class("dark")
