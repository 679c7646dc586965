from playwright.sync_api import expect

from tests.support import git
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


def test_a_source_is_found_muted_and_made_into_a_card(page, api, tmp_path):
    git(tmp_path, "init", "shop")
    (tmp_path / "shop/adr.md").write_text("# Thumbnails\n\nThey are rendered on upload.\n")
    git(tmp_path / "shop", "add", ".")
    git(tmp_path / "shop", "commit", "-m", "Decide")
    api.sources.learn(str(tmp_path / "shop"))
    (hit,) = api.search("thumbnails upload").hits
    page.goto(f"/source?id={hit.id}")
    page.get_by_role("button", name="Stop recalling").click()
    expect(page.get_by_role("button", name="Recall again")).to_be_visible()
    page.get_by_role("button", name="Make a card").click()
    page.get_by_label("Path").fill("shop/Thumbnails")
    page.get_by_role("dialog").get_by_role("button", name="Make a card").click()
    expect(page.get_by_role("button", name="Revise")).to_be_visible()
    assert api.metas.read("card", "shop/Thumbnails").fields["sources"] == ["shop:adr.md"]


def test_deciding_again_keeps_the_question_ends_the_rule_and_shows_an_edit_first(page, api):
    api.metas.decide("shop/Thumbnails", "On upload", question="When are they made?", reject={"Lazily": "Slow"})
    api.metas.edit("card", "shop/Thumbnails", fields={"forbid": ["lazy"]})
    page.goto("/knowledge/issue?path=shop/Thumbnails")
    page.get_by_role("button", name="Decide again").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("When are they made? On upload")
    dialog.get_by_role("radio", name="Lazily").check()
    dialog.get_by_label("Why (optional)").fill("Disk is dear")
    api.metas.edit("card", "shop/Thumbnails", body="In a queue")
    page.keyboard.press("Control+Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("It now says: In a queue")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("no longer forbids: lazy")).to_be_visible()
    assert api.metas.read("card", "shop/Thumbnails").body == "When are they made? Lazily\n\nDisk is dear"


def test_a_new_decision_does_not_take_a_title_that_is_in_use(page, api):
    api.metas.write("card", "Thumbnails", body="On upload")
    page.goto("/knowledge")
    page.get_by_role("button", name="Record a decision").click()
    page.get_by_label("Title", exact=True).fill("Thumbnails")
    page.get_by_label("What was decided").fill("200 pixels")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("says: On upload")
