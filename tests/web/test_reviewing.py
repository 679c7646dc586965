from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.browser import assert_accessible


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


def test_a_proposal_comes_back_after_undo_and_from_among_the_discarded(page, api, server):
    api.metas.write("card", "Ovens", body="Hot.")
    server.run("meta", "edit", "card", "Ovens", "--body", "Cold.", "--user", "alice", MEMORY_TALK_AGENT="claude")
    page.goto("/memory/review")
    proposal = page.get_by_role("article", name="Proposal")
    for button in ("Keep", "Discard"):
        proposal.get_by_role("button", name=button).click()
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        page.get_by_role("button", name="Undo").click()
        expect(proposal).to_contain_text("Cold.")
        expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    proposal.get_by_role("button", name="Discard").click()
    page.get_by_text("Discarded proposals (1)").click()
    assert_accessible(page)
    page.get_by_role("button", name="Restore").click()
    proposal.get_by_role("button", name="Keep").click()
    expect(proposal).to_be_hidden()
    page.goto("/knowledge/card?path=Ovens")
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("alice's claude, kept by")


def test_discarding_a_tools_edit_of_a_memory_brings_the_text_back(page, api, server):
    typed = api.memories.add("Deploy on Tuesdays.")
    with server.http(server.json("key", "create", "--tool", "cursor", "--user", typed.owner)["token"]) as tool:
        assert tool.put(f"/v1/memories/{typed.id}", json={"content": "Deploy at will."}).is_success
    page.goto("/memory/review")
    expect(page.get_by_role("article", name="Memory")).to_contain_text("Deploy on Tuesdays.")
    page.get_by_role("button", name="Discard the edit").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert api.memories.get(typed.id).content == "Deploy on Tuesdays."
