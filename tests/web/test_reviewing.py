from playwright.sync_api import expect

from tests.support import wait_until


def as_agent(server, *arguments):
    server.cli(*arguments, "--user", "alice", MEMORY_TALK_AGENT="claude")


def test_one_key_keeps_one_memory_with_undo_and_a_teammate_swaps_nothing(page, api, server):
    for name in ("First", "Second", "Third"):
        as_agent(server, "memory", "add", f"{name} finding")
    page.goto("/memory/review")
    shown = page.get_by_role("article", name="Memory")
    expect(shown).to_contain_text("First")
    page.keyboard.down("y")
    expect(shown).to_contain_text("Second")
    page.keyboard.down("y")  # A repeat.
    page.keyboard.up("y")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("0 reviewed, 3 left")).to_be_visible()

    page.keyboard.press("p")
    api.memories.review(api.memories.review_queue()[1].id, "keep")
    as_agent(server, "meta", "write", "card", "Late", "--body", "Arrives meanwhile.")
    expect(page.get_by_text("Someone else has just reviewed this.")).to_be_attached()
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    page.keyboard.press("y")
    page.keyboard.press("j")
    expect(shown).to_contain_text("Third")
    assert len(api.memories.review_queue()) == 2


def test_keeping_or_discarding_an_agents_card_can_be_undone(page, api, server):
    as_agent(server, "meta", "write", "card", "Ovens", "--body", "Hot.")
    page.goto("/memory/review")
    for button in ("Keep", "Discard"):
        page.get_by_role("button", name=button).dblclick()
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        page.get_by_role("button", name="Undo").click()
        wait_until(lambda: api.metas.review_queue())
        expect(page.get_by_role("button", name="Undo")).to_have_count(0)
        assert api.metas.read("card", "Ovens").standing == "unreviewed"
