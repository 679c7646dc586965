"""Links, addresses, open forms and drafts follow an object that moves."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, press, without_live_changes

pytestmark = pytest.mark.slow


def cards(api):
    return sorted(item.path for item in api.metas.recent(layer="card").items if not item.deleted)


def test_links_and_old_addresses_lead_to_a_moved_card_even_after_the_move_is_reverted(page, api):
    api.metas.write("card", "Cents", body="Whole numbers.")
    api.metas.write("card", "Refunds", body="Count in [cents](Cents).")
    api.metas.move("card", "Cents", "pay/Money")
    api.metas.write("card", "Tax", body="Round to [money](../pay/Money.card).")
    page.goto("/knowledge")
    recent = page.get_by_role("region", name=re.compile("Recent"))
    expect(recent.get_by_role("listitem")).to_have_count(3)
    expect(recent).not_to_contain_text("Deleted")
    recent.get_by_role("link", name="Refunds").click()
    page.get_by_role("link", name="cents", exact=True).click()
    expect(page.get_by_text("Whole numbers.")).to_be_visible()
    expect(page.get_by_text("has moved to")).to_be_hidden()

    page.goto("/knowledge/card?path=Cents&tab=history")
    expect(page.get_by_text("“Cents” has moved to “pay/Money”.")).to_be_visible()
    expect(page).to_have_url(re.compile(r"path=pay/Money&tab=history$"))
    page.get_by_role("list", name="History").get_by_role("button").first.click()
    press(page, "Revert")
    press(page.get_by_role("dialog"), "Revert")
    expect(page).to_have_url(re.compile(r"path=Cents&tab=history$"))
    page.get_by_role("tab", name="Card").click()
    page.get_by_role("region", name="Linked from").get_by_role("link", name="Tax").click()
    expect(page.get_by_role("link", name="money", exact=True)).to_have_attribute("href", "/knowledge/card?path=Cents")


def test_an_edit_is_saved_where_its_card_has_moved_to(new_page, api):
    api.metas.write("card", "Retry", body="Once.")
    page = new_page()
    page.goto("/knowledge/card/edit?path=Retry")
    page.get_by_role("textbox", name="The fact").fill("Twice.")
    api.metas.move("card", "Retry", "pay/Retries")
    expect(page.get_by_text("This has moved to “pay/Retries”")).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(re.compile(r"/card\?path=pay/Retries$"))
    assert (cards(api), api.metas.read("card", "pay/Retries").body) == (["pay/Retries"], "Twice.")

    # This page hears nothing of the move, and another card takes the old path.
    page = without_live_changes(new_page(locale="zh-CN"))
    page.goto("/knowledge/card/edit?path=pay/Retries")
    page.get_by_role("main").locator("[role=textbox]").fill("三次。")
    api.metas.move("card", "pay/Retries", "重试")
    api.metas.write("card", "pay/Retries", body="Another.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("它已移到“重试”")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(re.compile(r"/card\?path="))
    assert [api.metas.read("card", path).body for path in cards(api)] == ["Another.", "三次。"]


def test_drafts_and_an_open_dialog_follow_a_move(page, api):
    api.metas.decide("shop/Retry", "Once", reject={"Twice": "Slow"})
    page.goto("/knowledge/issue/edit?path=shop/Retry")
    page.get_by_label("Reason").fill("A draft")
    page.goto("/knowledge/issue?path=shop/Retry")
    page.get_by_role("article").first.get_by_role("button", name="Argue for").click()
    page.get_by_role("textbox", name="Argue for").fill("A long thought")
    press(page, "Decide again")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Why (optional)").fill("It still holds")
    api.metas.move("card", "shop/Retry", "pay/Retry")
    api.metas.move("issue", "shop/Retry", "pay/How often")
    expect(page).to_have_url(re.compile(r"path=pay/How\+often$"))
    expect(dialog.get_by_role("combobox")).to_have_value("pay/Retry")
    page.keyboard.press("Control+Enter")
    # The card's link to its issue was rewritten, so the card is shown once more.
    expect(dialog.get_by_role("alert")).to_contain_text("It now says: Once")
    page.keyboard.press("Control+Enter")
    expect(dialog).to_be_hidden()
    decision = api.metas.read("issue", "pay/How often").fields["decision"]
    assert (cards(api), decision["verdict"]) == (["pay/Retry"], "It still holds")
    expect(page.get_by_role("textbox", name="Argue for")).to_have_value("A long thought")
    page.get_by_role("link", name="Edit").click()
    expect(page.get_by_label("Reason")).to_have_value("A draft")
