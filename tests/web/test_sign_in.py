import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible


@pytest.mark.smoke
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
    expect(second.get_by_role("alert")).to_contain_text("get a new link")

    api.auth.revoke_key(api.auth.keys()[0].id)
    expect(first.get_by_label("Password")).to_be_visible()
    first.reload()
    expect(first.get_by_role("status")).to_contain_text("Your sign-in has ended")


def test_what_was_typed_outlasts_a_revoked_sign_in_but_is_not_shown_to_another_person(page, server, api):
    server.client().users.add("bob", password="battery staple")
    work = api.works.create("Ship").id
    api.worklets.attach(work, "bash://")
    page.goto(f"/works/{work}")
    expect(page.locator("[data-connection=live]")).to_be_visible()
    cover, goal = page.get_by_role("dialog", name="Sign in"), page.get_by_role("dialog").get_by_label("Goal")

    def lose_the_sign_in_while_typing():
        page.get_by_role("button", name="New work").click()
        goal.fill("Half a thought")
        keys = api.auth.keys()
        [key] = (key for key in keys if key.kind != "worklet")
        api.auth.revoke_key(key.id)
        expect(cover.get_by_role("status")).to_contain_text("revoked")
        expect(cover.get_by_label("Password")).to_be_focused()

    lose_the_sign_in_while_typing()
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.type("correct horse\n")
    expect(goal).to_be_focused()
    expect(goal).to_have_value("Half a thought")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="New work")).to_be_focused()
    page.locator("[data-connection=live] .xterm-screen").click()
    page.keyboard.type("echo back$((1+1))\n")
    expect(page.locator(".xterm-rows")).to_contain_text("back2")
    api.works.update(work, goal="Renamed")
    expect(page.get_by_role("treeitem", name="Renamed")).to_be_visible()

    lose_the_sign_in_while_typing()
    cover.get_by_label("Name").fill("bob")
    cover.get_by_label("Password").fill("battery staple")
    page.keyboard.press("Enter")
    expect(page.get_by_role("navigation").get_by_role("button", name="bob")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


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
