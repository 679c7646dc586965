from playwright.sync_api import expect

from tests.cli.demo.test_demo import run_demo


def test_the_demo_shows_homes_jobs_and_what_an_agent_was_told_in_line(new_page, server):
    assert run_demo(server.env).returncode == 0
    (page := new_page("admin")).goto("/")
    headings = ["Agents waiting for you", "Failed checks", "Ready to land", "To review", "Cards in doubt", "Unread"]
    expect(page.get_by_role("main").get_by_role("heading", level=2)).to_contain_text(headings)
    page.get_by_role("region", name="Agents waiting for you").get_by_role("link").click()
    rounds = page.get_by_role("region", name="Rounds")
    expect(rounds).to_contain_text("No model ran")
    rounds.get_by_role("button", name="Brief at the start").click()
    expect(rounds.get_by_role("link", name="Money is kept in cents")).to_be_visible()
    page.locator("[data-connection=live]").get_by_role("textbox").press("Enter")
    expect(rounds).to_contain_text("The script ends here.")
