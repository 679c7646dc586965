import re

from playwright.sync_api import expect

from tests.cli.demo.test_demo import run_demo


def test_the_demo_has_what_it_says_to_look_at(new_page, server):
    result = run_demo(server.env)
    assert result.returncode == 0, result.stderr
    (page := new_page("admin")).goto("/")
    answer_the_waiting_agent(page)
    follow_a_line_to_its_instruction(page, re.search(r"type (\S+) to see", result.stdout)[1])

    # The instruction is shared, but the conversations in which it was said and given are not.
    (teammate := new_page("example-dev")).goto(page.url)
    given = teammate.get_by_role("region", name="Given to agents")
    expect(given).to_contain_text("1 private conversation")
    expect(teammate.get_by_role("link", name="See where it was said")).to_have_count(0)
    given.get_by_role("link", name="Retry a charge that timed out").click()
    expect(teammate.get_by_role("heading", name="Retry a charge that timed out")).to_be_visible()


def answer_the_waiting_agent(page):
    headings = ["Agents waiting for you", "Failed checks", "Ready to land", "To review", "Cards in doubt", "Unread"]
    expect(page.get_by_role("main").get_by_role("heading", level=2)).to_contain_text(headings)
    page.get_by_role("region", name="Agents waiting for you").get_by_role("link").click()
    rounds = page.get_by_role("region", name="Rounds")
    expect(rounds).to_contain_text("No model ran")
    rounds.get_by_role("button", name="Brief at the start").click()
    expect(rounds.get_by_role("link", name="Money is counted in cents")).to_be_visible()
    page.locator("[data-connection=live]").get_by_role("textbox").press("Enter")
    expect(rounds).to_contain_text("The script ends here.")


def follow_a_line_to_its_instruction(page, line):
    """Go from a line to the conversation that wrote it, and from its instruction to where that was said and given."""
    page.get_by_role("button", name="Search").click()
    page.get_by_role("combobox", name="Search and commands").fill(line)
    page.keyboard.press("Enter")
    answer, rounds = page.get_by_role("article"), page.get_by_role("region", name="Rounds")
    expect(page.get_by_role("heading", name="Why is this code here?")).to_be_visible()
    expect(answer).to_contain_text("log.info")
    expect(answer).to_contain_text("Add refunds, and log each one")
    answer.get_by_role("link", name="See the edit in its conversation").click()
    expect(page.get_by_role("tab", name="In your own terminal")).to_have_attribute("aria-selected", "true")
    expect(rounds.locator("[aria-current]")).to_contain_text("refunds.py")
    page.go_back()

    answer.get_by_role("link", name="never by card number").click()
    page.get_by_role("link", name="See where it was said").click()
    expect(rounds.locator("[aria-current]")).to_contain_text("Never log a card number here.")
    page.go_back()
    page.get_by_role("region", name="Given to agents").get_by_role("link", name="Add refunds").click()
    expect(rounds).to_contain_text("It logs the order id")
    expect(rounds.get_by_role("button", name="Tool calls")).to_have_attribute("aria-expanded", "false")
    page.go_back()
