import re

from playwright.sync_api import expect

from tests.support.browser import ROOT, assert_accessible


def at_object(layer):
    return re.compile(rf"/knowledge/{layer}\?path=")


def test_a_custom_layers_form_shows_errors_beside_their_fields_and_then_saves(page, api):
    api.metas.add_layer((ROOT / "layers/examples/incident.yaml").read_text())
    api.metas.write("card", "shop/Retry twice", body="Then page.")
    page.goto("/knowledge/incident/new?under=ops")
    expect(page.get_by_role("textbox", name="Report")).to_contain_text("## Impact")
    page.get_by_label("Headline").fill("Checkout down: 100% of #orders?")
    page.get_by_label("Minutes").fill("a while")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("Severity")).to_have_accessible_description("This is required.")
    expect(page.get_by_label("Severity")).to_be_focused()
    expect(page.get_by_label("Minutes")).to_have_accessible_description(re.compile("Enter a number"))
    assert_accessible(page)

    page.get_by_label("Severity").select_option("high")
    page.get_by_label("Minutes").fill("42")
    page.get_by_label("Began").fill("2031-02-03")
    page.get_by_role("button", name="Add: Lessons").click()
    page.keyboard.type("shop/re")
    expect(page.get_by_role("option", name="shop/Retry twice")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Add: Update").click()
    page.get_by_role("dialog").get_by_label("Time").fill("09.30")
    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="Update").fill("Rolled back.")
    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(at_object("incident"))
    saved = api.metas.read("incident", "ops/Checkout down: 100% of #orders?")
    assert saved.fields == {"severity": "high", "minutes": 42, "began": "2031-02-03", "lessons": ["shop/Retry twice"]}
    assert saved.files["updates/09.30.md"] == "Rolled back.\n"


def test_both_texts_survive_an_edit_conflict_and_so_does_a_decision(page, api):
    api.metas.write("issue", "shop/Retries", body="Unclear.", files={"positions/Twice.md": ""})
    page.goto("/knowledge/issue/edit?path=shop/Retries")
    background = page.get_by_role("textbox", name="Background")
    background.fill("Mine: the gateway times out.")
    api.metas.edit("issue", "shop/Retries", body="对方：网关会限流。")
    api.metas.act("issue", "decide", "shop/Retries", {"position": "p1"})
    decision = api.metas.read("issue", "shop/Retries").fields["decision"]
    expect(page.get_by_text("Someone changed this")).to_be_visible()
    expect(background).to_have_text("Mine: the gateway times out.")

    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("figure", name="Your version").first).to_contain_text("the gateway times out")
    expect(page.get_by_role("figure", name="Saved meanwhile").first).to_contain_text("网关会限流")
    assert_accessible(page)
    page.get_by_role("button", name="Use both").click()
    page.get_by_role("button", name="Continue with these").click()
    expect(background).to_contain_text("网关会限流")
    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(at_object("issue"))
    saved = api.metas.read("issue", "shop/Retries")
    assert (saved.body, saved.fields["decision"]) == ("Mine: the gateway times out.\n对方：网关会限流。", decision)


def test_a_text_survives_a_failed_save_a_reload_and_the_cards_deletion(page, api):
    api.metas.write("card", "shop/Retry", body="Once.", fields={"tags": ["payments"]})
    page.goto("/knowledge/card/edit?path=shop/Retry")
    fact = page.get_by_role("textbox", name="The fact")
    fact.fill("Twice, then <b>page</b>.")
    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert").first).to_contain_text("did not answer")
    expect(fact).to_have_text("Twice, then <b>page</b>.")

    page.context.set_offline(False)
    api.metas.remove("card", "shop/Retry")
    page.reload()
    expect(fact).to_have_text("Twice, then <b>page</b>.")
    page.get_by_role("button", name="Create it again").click()
    expect(page).to_have_url(at_object("card"))
    saved = api.metas.read("card", "shop/Retry")
    assert (saved.body, saved.fields) == ("Twice, then <b>page</b>.", {"tags": ["payments"]})


def test_a_new_issue_is_named_after_its_question_and_an_origin_text_is_kept_as_typed(page, api):
    page.goto("/knowledge/issue/new?under=shop")
    page.get_by_label("Question").fill("Queue and/or cron?")
    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(at_object("issue"))
    assert api.metas.read("issue", "shop/Queue and or cron?").fields == {"question": "Queue and/or cron?"}

    page.goto("/knowledge/origin/new")
    page.get_by_role("textbox", name="Text", exact=True).fill("  原样保存")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("File name")).to_have_accessible_description("This is required.")
    page.get_by_label("File name").fill("notes.md")
    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(at_object("origin"))
    assert api.metas.read("origin", "notes.md").content == "  原样保存"
