"""Small things that a user expects to work without thinking about them."""

from playwright.sync_api import expect


def test_errors_and_alerts_name_a_work_by_its_goal(page, api, server):
    parent = api.works.create("Open the shop").id
    soup, bread = (api.works.create(goal, parent=parent).id for goal in ("Cook soup", "Bake bread"))
    api.works.update(bread, after=[soup])
    server.client().works.update(soup, outcome="dropped")
    page.goto(f"/works/{parent}?panel=inbox")
    expect(page.get_by_text("waits on “Cook soup”, which was dropped")).to_be_visible()

    page.goto(f"/works/{bread}?panel=inbox")
    page.get_by_role("button", name="Open a worklet").first.click()
    api.works.update(bread, outcome="done")
    page.get_by_role("dialog").get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Work “Bake bread” is archived.")


def test_k_and_j_move_among_proposals(page, api, server):
    for card in ("Ovens", "Pans"):
        api.metas.write("card", card, body="Hot.")
        server.run("meta", "edit", "card", card, "--body", "Cold.", "--user", "alice", MEMORY_TALK_AGENT="claude")
    page.goto("/memory/review")
    shown = page.get_by_role("article", name="Proposal").get_by_role("heading").first
    for card, key in [("Ovens", "j"), ("Pans", "k"), ("Ovens", "k")]:
        expect(shown).to_contain_text(card)
        page.keyboard.press(key)


def test_a_tag_may_be_typed_with_a_hash(page, api):
    api.memories.add("Ovens are hot")
    page.goto("/memory")
    page.get_by_role("button", name="Add a memory").click()
    page.get_by_role("dialog").get_by_label("Text").fill("Refunds are idempotent")
    page.get_by_role("dialog").get_by_label("Tags").fill("#billing #api, C#")
    page.keyboard.press("Enter")
    listed = page.get_by_role("list", name="Memories").get_by_role("listitem")
    expect(listed).to_have_count(2)
    page.get_by_role("searchbox", name="Tag").fill("#billing")
    expect(listed).to_have_count(1)
    expect(listed).to_contain_text("#billing #api #C#")
