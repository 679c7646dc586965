import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_the_palette_finds_a_chinese_card_and_runs_commands_by_keyboard(page, api):
    api.metas.write("card", "支付/退款要幂等", body="退款接口必须带幂等键，重试才安全。")
    api.metas.write("card", "支付/金额用分", body="金额一律用整数。")
    page.goto("/")
    expect(page.get_by_role("navigation").first).to_be_visible()
    box = page.get_by_role("combobox", name="Search and commands")

    def find(text):
        page.keyboard.press("Control+k")
        expect(box).to_be_focused()
        page.keyboard.insert_text(text)

    find("幂等键")
    expect(page.get_by_role("option", selected=True)).to_contain_text(re.compile("退款要幂等.*Settled.*重试才安全"))
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(re.escape(f"/knowledge/card?path={quote('支付/退款要幂等')}")))

    find("dark")
    page.keyboard.press("Enter")
    expect(page.locator("html")).to_have_class("dark")
    find("new work")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="New work")).to_be_visible()
