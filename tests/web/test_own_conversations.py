from playwright.sync_api import expect

from tests.privacy.people import on_the_server, until_stored


def test_a_person_reads_their_conversation_on_a_phone_and_a_teammate_sees_a_count(new_page, api, server):
    server.client().users.add("bob")
    server.cli("meta", "write", "card", "money", "--body", "Amounts are cents.", "--field", "pinned=true")
    on_the_server(server, "alice").claude("chat", {"ask": "Plan the zeppelin party", "answer": "Balloons first."})
    until_stored(server, "Plan the zeppelin party")
    api.metas.edit("card", "money", body="Amounts are decimals.")

    page = new_page(viewport={"width": 375, "height": 700})
    page.goto("/conversations")
    page.get_by_role("link", name="Plan the zeppelin party").click()
    expect(page.get_by_text("Balloons first.")).to_be_visible()
    page.get_by_role("tab", name="What the agent was given").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_role("link", name="money").first.click()
    page.get_by_role("link", name="Plan the zeppelin party").click()
    expect(page.get_by_text("Balloons first.")).to_be_visible()

    teammate = new_page("bob", locale="zh-CN")
    teammate.goto("/knowledge/card?path=money")
    expect(teammate.get_by_role("listitem").filter(has_text="alice · shop")).to_contain_text("1 段私人对话")
    teammate.get_by_role("link", name="我的对话").click()
    expect(teammate.get_by_text("还没有对话")).to_be_visible()
