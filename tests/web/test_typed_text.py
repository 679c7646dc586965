"""What a person enters is saved as they entered it, or they are told why it is not."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import make_repository
from tests.support.browser import press, without_live_changes

pytestmark = pytest.mark.slow


def test_two_people_who_edit_the_waits_of_a_work_both_have_their_way(page, api):
    old, mine, theirs, home, other_home = (api.works.create(goal).id for goal in ("Old", "Mine", "Theirs", "A", "B"))
    work = api.works.create("Ship", after=[old]).id
    without_live_changes(page).goto(f"/works/{work}")
    press(page, "Work actions")
    page.get_by_role("menuitem", name="Parent and waits").click()
    dialog = page.get_by_role("dialog", name="Parent and waits")
    dialog.get_by_role("combobox", name="Waits on").select_option(mine)
    dialog.get_by_role("button", name=re.compile("Old")).click()
    dialog.get_by_role("combobox").first.select_option(home)
    api.works.update(work, after=[old, theirs], parent=other_home)
    press(dialog, "Save")
    expect(page.get_by_role("figure", name="Saved meanwhile")).to_have_text("Saved meanwhileB")
    press(page, "Use mine")
    press(page, "Continue with these")
    press(dialog, "Save")
    expect(dialog).to_be_hidden()
    saved = api.works.get(work)
    assert (set(saved.after), saved.parent) == ({mine, theirs}, home)


def test_a_project_setting_that_a_teammate_changed_is_shown_before_it_is_replaced(page, api, server):
    api.sources.learn(str(make_repository(server.root / "shop")))
    page.goto("/projects")
    check = page.get_by_label("Check", exact=True)
    check.fill("make test")
    api.set_project("shop", check="pytest")
    check.press("Enter")
    expect(page.get_by_role("figure", name="Saved meanwhile")).to_contain_text("pytest")
    press(page, "Use mine")
    press(page, "Continue with these")
    save = page.locator("form", has=check).get_by_role("button", name="Save")
    # The next command is typed while the first is still being saved.
    held = []
    page.route(
        "**/api/projects/shop", lambda route: route.fallback() if route.request.method == "GET" else held.append(route)
    )
    with page.expect_request(lambda request: request.method != "GET"):
        save.click()
    check.fill("make check")
    held[0].continue_()
    page.unroute("**/api/projects/shop")
    with page.expect_response(
        lambda response: response.request.method != "GET" and "make check" in response.request.post_data
    ):
        save.click()
    page.reload()
    expect(check).to_have_value("make check")


def test_a_decision_loses_no_reason_makes_no_folder_and_is_revised_after_an_edit(page, api):
    page.goto("/knowledge")
    press(page, "Record a decision")
    dialog = page.get_by_role("dialog")
    title, option = dialog.get_by_label("Title"), dialog.get_by_label("Rejected option")
    press(dialog, "Add a rejected option")
    dialog.get_by_label("What was decided").fill("On every push")
    dialog.get_by_label("Why not").fill("Too late to help")
    title.fill("CI/CD")
    page.keyboard.press("Control+Enter")
    expect(option).to_be_focused()
    option.fill(" ")
    page.keyboard.press("Control+Enter")
    expect(title).to_have_accessible_description(re.compile("slash"))
    title.fill("Builds")
    page.keyboard.press("Control+Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("rejected option")
    assert not api.metas.recent().items
    option.fill("Nightly")
    page.keyboard.press("Control+Enter")

    press(page, "Revise")
    assert api.metas.read("issue", "Builds").positions[1].arguments[0].text == "Too late to help"
    dialog.get_by_label("What was decided").fill("On every merge")
    api.metas.edit("card", "Builds", body="On every tag")
    page.keyboard.press("Control+Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("On every tag")
    page.keyboard.press("Control+Enter")
    expect(dialog).to_be_hidden()
    assert "On every merge" in api.metas.read("card", "Builds").body


def test_a_slash_in_a_new_cards_title_makes_no_folder(page, api):
    page.goto("/knowledge/card/new")
    page.get_by_label("Title").fill("CI/CD")
    page.get_by_role("textbox", name="The fact").fill("Build on every push.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("Title")).to_have_accessible_description(re.compile("slash"))
    assert not api.metas.recent().items
