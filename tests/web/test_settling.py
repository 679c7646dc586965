from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_a_decision_is_one_form_and_an_agents_proposal_one_key(page, api, instance):
    page.goto("/knowledge")
    page.get_by_role("button", name="Record a decision").click()
    page.get_by_role("button", name="Add a rejected option").click()
    form = {"Title": "Thumbnails", "What was decided": "On upload", "Rejected option": "Lazily", "Why not": "Slow"}
    for label, text in form.items():
        page.get_by_label(label, exact=True).fill(text)
    assert_accessible(page)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Revise")).to_be_visible()
    assert [each.claim for each in api.metas.read("issue", "Thumbnails").positions] == ["On upload", "Lazily"]

    page.goto("/memory/review")
    instance.run("meta", "edit", "card", "Thumbnails", "--body", "In a queue", CLAUDECODE="1")
    proposal = page.get_by_role("article", name="Proposal")
    for text in ("admin's claude", "In a queue"):
        expect(proposal).to_contain_text(text)
    assert_accessible(page)
    page.keyboard.press("y")
    expect(proposal).to_be_hidden()
    assert api.metas.read("card", "Thumbnails").body.strip() == "In a queue"
