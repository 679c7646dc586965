"""Two people, or two tabs, and one thing to edit."""

import re

import pytest
from playwright.sync_api import expect

from memorytalk.errors import NotFound
from tests.support.browser import PHONE, ROOT, assert_accessible, press, without_live_changes

pytestmark = pytest.mark.slow

SECRET = "Connect with\npassword = Zx81kQp0vLm2Rt77"


def dialog(page, name):
    return page.get_by_role("dialog", name=name)


def save_form(page, layer):
    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(re.compile(rf"/knowledge/{layer}\?path="))


def sent(page, method):
    bodies = []
    page.on("request", lambda request: request.method == method and bodies.append(request.post_data_json))
    return bodies


def test_combining_puts_each_change_where_it_was_made_and_keeps_their_tag(page, api):
    base = "# Read\n\ntimeout: 5\n\n# Write\n\ntimeout: 5\n\nEnd"
    theirs, top = "# Read\n\ntimeout: 5\n\n# Write\n\ntimeout: 30\n\nEnd", "One\nTwo\nThree\nFour\n"
    api.metas.write("card", "Timeouts", body=base, fields={"tags": ["old"]})
    page.goto("/knowledge/card/edit?path=Timeouts")
    page.get_by_role("textbox", name="The fact").fill(top + base)
    press(page, "Remove: Tags 1")
    api.metas.edit("card", "Timeouts", body=theirs, fields={"tags": ["old", "theirs"]})
    press(page, "Compare")
    press(page, "Continue with these")
    save_form(page, "card")
    saved = api.metas.read("card", "Timeouts")
    assert (saved.body, saved.fields) == (top + theirs, {"tags": ["theirs"]})


def test_each_clash_waits_for_a_choice(page, api):
    lines = "{}\n\nSame\n\nSame again\n\nAnd again\n\n{}".format
    api.metas.write("card", "Retry", body=lines("Once", "Log it"), fields={"context": "shop"})
    page.goto("/knowledge/card/edit?path=Retry")
    page.get_by_role("textbox", name="The fact").fill(lines("Twice", "Page someone"))
    page.get_by_label("Context").fill("checkout")
    api.metas.edit("card", "Retry", body=lines("Thrice", "Mail someone"), fields={"context": "billing"})
    page.keyboard.press("Control+Enter")
    press(page.get_by_role("group", name="Clash 1"), "Use theirs")
    press(page.get_by_role("group", name="Clash 2"), "Use both")
    expect(page.get_by_role("button", name="Continue with these")).to_be_disabled()
    press(page.get_by_role("region", name="Context"), "Use mine")
    assert_accessible(page)
    press(page, "Continue with these")
    save_form(page, "card")
    saved = api.metas.read("card", "Retry")
    assert (saved.body, saved.fields) == (lines("Thrice", "Page someone\nMail someone"), {"context": "checkout"})


def test_an_impossible_date_is_named_and_the_stored_one_stays(page, api):
    api.metas.add_layer((ROOT / "layers/examples/incident.yaml").read_text())
    api.metas.write("incident", "Outage", fields={"severity": "high", "began": "2031-02-03"})
    page.goto("/knowledge/incident/edit?path=Outage")
    began = page.get_by_label("Began")
    began.clear()
    began.press_sequentially("02/30/2031")
    page.keyboard.press("Control+Enter")
    expect(began).to_have_accessible_description(re.compile("Enter a date"))
    expect(began).to_have_value("02/30/2031")
    assert api.metas.read("incident", "Outage").fields["began"] == "2031-02-03"
    began.fill("02/28/2031")
    save_form(page, "incident")
    assert api.metas.read("incident", "Outage").fields["began"] == "2031-02-28"


def test_each_tab_keeps_its_own_draft(page):
    tabs = page, page.context.new_page()
    for tab, title in zip(tabs, ("First", "Second"), strict=True):
        tab.goto("/knowledge/card/new")
        tab.get_by_label("Title").fill(title)
    for tab, title in zip(tabs, ("First", "Second"), strict=True):
        expect(tab.get_by_text("Another tab left a draft")).to_be_visible()
        tab.reload()
        expect(tab.get_by_label("Title")).to_have_value(title)
    tabs[1].close()
    press(page, "Switch drafts")
    expect(page.get_by_label("Title")).to_have_value("Second")
    save_form(page, "card")
    page.goto("/knowledge/card/new")
    expect(page.get_by_label("Title")).to_have_value("First")
    expect(page.get_by_text("Another tab left a draft")).to_be_hidden()


def test_a_goal_editor_never_undoes_a_rename_unseen(page, api):
    work = api.works.create("Old").id
    without_live_changes(page).goto(f"/works/{work}")
    heading, editor = page.get_by_role("heading", level=1), page.get_by_role("textbox", name="Goal")
    press(heading, "Old")
    api.works.update(work, goal="Theirs")
    editor.press("Enter")
    expect(editor).to_be_hidden()
    assert api.works.get(work).goal == "Theirs"

    heading.get_by_role("button").click()
    editor.fill("Mine")
    api.works.update(work, goal="Theirs again")
    editor.press("Enter")
    expect(page.get_by_role("figure", name="Saved meanwhile")).to_contain_text("Theirs again")
    assert api.works.get(work).goal == "Theirs again"
    press(page, "Use mine")
    press(page, "Continue with these")
    expect(editor).to_be_focused()
    editor.press("Enter")
    expect(editor).to_be_hidden()
    assert api.works.get(work).goal == "Mine"


def test_an_untouched_goal_editor_follows_a_rename(page, api):
    work = api.works.create("Old").id
    page.goto(f"/works/{work}")
    press(page.get_by_role("heading", level=1), "Old")
    api.works.update(work, goal="Theirs")
    editor = page.get_by_role("textbox", name="Goal")
    expect(editor).to_have_value("Theirs")
    editor.blur()
    expect(editor).to_be_hidden()
    assert api.works.get(work).goal == "Theirs"


def test_ranking_and_deciding_leave_what_a_teammate_did_meanwhile(page, api):
    api.metas.write("issue", "Retries", files={"positions/Twice.md": ""})
    without_live_changes(page).goto("/knowledge/issue?path=Retries")
    press(page.get_by_role("article"), "More")
    page.get_by_role("menuitem", name="Rank").click()
    page.get_by_role("spinbutton").fill("1")
    api.metas.act("issue", "rank", "Retries", {"position": "p1", "verdict": "Their reason"})
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    [position] = api.metas.read("issue", "Retries").positions
    assert (position.rank, position.verdict) == (1, "Their reason")

    press(page, "Decide")
    api.metas.act("issue", "decide", "Retries", {"position": "p1", "verdict": "Their verdict"})
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Their verdict")
    assert api.metas.read("issue", "Retries").fields["decision"]["verdict"] == "Their verdict"
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert "verdict" not in api.metas.read("issue", "Retries").fields["decision"]


def test_a_shared_memory_takes_both_edits_and_names_its_editor(page, api, server):
    bob = server.client(user=server.client().users.add("bob").name)
    memory = bob.memories.add("Staging resets on Mondays", tags=["ops"], shared=True)
    patches = sent(page, "PATCH")
    without_live_changes(page).goto(f"/memory?id={memory.id}")
    press(page, "Edit")
    editor = dialog(page, "Edit the memory")
    editor.get_by_label("Text").fill("Staging resets on Fridays")
    editor.get_by_label("Tags").fill("ops, mine")
    theirs = bob.memories.edit(memory.id, content="Staging never resets", tags=["ops", "bob"], type="procedural")
    press(editor, "Save")
    expect(page.get_by_role("figure", name="Saved meanwhile").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(editor.get_by_label("Text")).to_have_value("Staging resets on Fridays")
    press(editor, "Save")
    press(page.get_by_role("group", name="Clash 1"), "Use both")
    press(page, "Continue with these")
    press(editor, "Save")
    expect(page.get_by_role("complementary", name="Memory")).to_contain_text(re.compile("Last edited by\\s*alice"))
    saved = api.memories.get(memory.id)
    assert saved.content == "Staging resets on Fridays\nStaging never resets"
    assert (sorted(saved.tags), saved.type) == (["bob", "mine", "ops"], "procedural")
    assert [(sorted(body), body["base_rev"]) for body in patches] == [(["base_rev", "content", "tags"], theirs.rev)]


def test_a_profile_sends_only_what_was_edited(page):
    puts = sent(page, "PUT")
    page.goto("/settings/people")
    page.get_by_role("main").get_by_role("button", name="alice").click()
    page.get_by_role("menuitem", name="Edit profile").click()
    page.get_by_label("Give my agents my private memories").check()
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert puts == [{"private_in_works": True}]

    page.get_by_role("main").get_by_role("button", name="alice").click()
    page.get_by_role("menuitem", name="Edit profile").click()
    page.get_by_label("Show me a line").uncheck()
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert puts[1:] == [{"notices": False}]


def test_typed_text_outlasts_escape_and_the_deletion_of_its_issue(page, api):
    api.metas.write("issue", "Retries")
    page.goto("/knowledge/issue?path=Retries")
    press(page, "Add position")
    page.get_by_label("Claim").fill("A long thought")
    page.keyboard.press("Escape")
    expect(dialog(page, "Discard what you typed?")).to_be_visible()
    press(page, "Continue editing")
    expect(page.get_by_label("Claim")).to_have_value("A long thought")
    page.keyboard.press("Escape")
    press(page, "Discard")
    expect(page.get_by_role("dialog")).to_have_count(0)

    press(page, "Add position")
    page.get_by_label("Claim").fill("Another thought")
    api.metas.remove("issue", "Retries")
    expect(dialog(page, "This was not saved").get_by_label("Claim")).to_have_value("Another thought")
    assert_accessible(page)


def test_a_secret_is_refused_by_line_until_the_person_insists(page, api):
    page.goto("/knowledge/card/new")
    page.get_by_label("Title").fill("Database")
    page.get_by_role("textbox", name="The fact").fill(SECRET)
    page.keyboard.press("Control+Enter")
    asked = dialog(page, "This looks like a secret")
    expect(asked).to_contain_text("line 2")
    assert_accessible(page)
    press(asked, "Go back")
    expect(page.get_by_role("alert")).to_contain_text("line 2")
    with pytest.raises(NotFound):
        api.metas.read("card", "Database")
    page.keyboard.press("Control+Enter")
    press(asked, "It is no secret: save it")
    expect(page).to_have_url(re.compile(r"/knowledge/card\?path="))
    assert api.metas.read("card", "Database").body == SECRET

    page.goto("/knowledge")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": SECRET.encode()}
    )
    press(asked, "It is no secret: save it")
    expect(page.get_by_text("Added", exact=True)).to_be_visible()
    assert api.metas.read("origin", "a.txt").content == SECRET


def test_archiving_leaves_the_ending_that_someone_else_gave(page, api):
    work = api.works.create("Measure").id
    without_live_changes(page).goto(f"/works/{work}")
    press(page, "Work actions")
    page.get_by_role("menuitem", name="Archive").click()
    api.works.update(work, outcome="dropped", reason="Their reason")
    press(page.get_by_role("dialog"), "Archive")
    expect(page.get_by_role("dialog")).to_be_hidden()
    ended = api.works.get(work)
    assert (ended.outcome, ended.reason) == ("dropped", "Their reason")


def test_a_memory_corrected_behind_the_dialog_is_seen_before_it_is_promoted(page, api):
    memory = api.memories.add("Staging resets on Mondays", shared=True)
    without_live_changes(page).goto(f"/memory?id={memory.id}")
    press(page, "Promote to a card")
    page.get_by_label("The new card's path").fill("Staging")
    api.memories.edit(memory.id, content="Staging resets on Fridays")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    expect(page.get_by_label("The card's text")).to_have_value("Staging resets on Fridays")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert api.metas.read("card", "Staging").body == "Staging resets on Fridays"


def test_a_layer_file_that_is_not_utf8_is_not_garbled(page):
    page.goto("/settings/layers")
    press(page, "Add a layer")
    page.get_by_label("Definition").fill("layer: mine")
    chosen = {"name": "a.yaml", "mimeType": "text/yaml", "buffer": "description: 障害".encode("shift_jis")}
    page.locator("input[type=file]").set_input_files(chosen)
    expect(page.get_by_text("That file is not UTF-8")).to_be_visible()
    expect(page.get_by_label("Definition")).to_have_value("layer: mine")


def test_a_clash_and_a_secret_in_chinese_on_a_phone(new_page, api):
    page = new_page(locale="zh-CN", **PHONE)
    api.metas.write("card", "重试", body="重试一次")
    page.goto("/knowledge/card/edit?path=重试")
    page.get_by_role("main").locator("[role=textbox]").fill(SECRET)
    api.metas.edit("card", "重试", body="重试三次")
    page.keyboard.press("Control+Enter")
    press(page.get_by_role("group", name="冲突 1"), "两者都采用")
    press(page, "按此继续")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("Control+Enter")
    expect(dialog(page, "这里似乎有密钥")).to_be_visible()
    press(page, "不是密钥，仍然保存")
    expect(page).to_have_url(re.compile(r"/knowledge/card\?path="))
    assert api.metas.read("card", "重试").body == f"{SECRET}\n重试三次"


def test_typing_faster_than_the_page_draws_leaves_one_draft(page):
    page.goto("/knowledge/card/new")
    (fact := page.get_by_role("textbox", name="The fact")).click()
    fact.evaluate("""(editor) => [..."Quick"].forEach((letter) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", letter);
        editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    })""")
    expect(fact).to_have_text("Quick")
    assert page.evaluate("Object.keys(localStorage).filter((name) => name.includes('draft:')).length") == 1
