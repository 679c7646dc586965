import pytest
from playwright.sync_api import expect

from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace.rounds import Provenance
from tests.support.browser import assert_accessible


@pytest.fixture
def findings(instance):
    """Six that wait for review. Name this before `page`, since it writes before the server starts."""
    with instance.workbench() as bench:
        admin = bench.accounts.owner(None)
        work = bench.works.create("Mend the checkout", by=admin).id
        bench.metas.write(Address("card", "shop/Retries"), Write(body="Retry three times."), create=True, by=admin)
        for text in ("Retry twice.", "Keep me.", "Mend me.", "Promote me.", "Ask about me.", "Erase me."):
            said_by = Provenance(work=work, worklet="w1", user="admin", project=None)
            bench.conversations.stored.add(said_by, 10**18, "human", f"I said: {text}", span=None)
            round = bench.conversations.stored.page("w1", limit=1, after=None, before=None)[0].id
            found = {"quote": f"I said: {text}", "round": round, "review": "pending", "work": work, "shared": True}
            card = "shop/Retries" if text == "Retry twice." else None
            bench.memories.add(Draft(content=text, contradicts=card, **found), by=admin)


@pytest.mark.smoke
def test_the_queue_is_reviewed_by_keyboard_alone(findings, page, api):
    page.goto("/memory/review")
    shown, keys = page.get_by_role("article"), page.keyboard
    for evidence in ("I said: Retry twice.", "Retry three times.", "Mend the checkout"):
        expect(shown).to_contain_text(evidence)
    assert_accessible(page)

    def press(key, on):
        expect(shown).to_contain_text(f"I said: {on}")
        keys.press(key)

    def answer(text=""):
        expect(page.get_by_role("dialog").locator(":focus")).to_be_visible()
        keys.type(text)
        keys.press("Control+Enter")
        expect(page.get_by_role("dialog")).to_be_hidden()

    press("j", on="Retry twice.")
    press("y", on="Keep me.")
    press("e", on="Mend me.")
    keys.press("ControlOrMeta+a")
    answer("Mended, jokingly.")
    press("k", on="Promote me.")
    expect(page.get_by_text("2 reviewed, 4 left")).to_be_visible()
    press("d", on="Retry twice.")
    answer()
    press("p", on="Promote me.")
    answer("shop/Promoted")
    press("i", on="Ask about me.")
    answer("shop/Asked")
    press("x", on="Erase me.")
    keys.press("Space")
    expect(page.get_by_label("Also blank the round")).to_be_checked()
    answer()

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    kept = {memory.content for memory in api.memories.page().memories if memory.review == "kept"}
    assert kept == {"Retry twice.", "Keep me.", "Mended, jokingly.", "Promote me.", "Ask about me."}
    assert api.memories.page().total == 5
    assert api.metas.read("card", "shop/Retries").standing == "disputed"
    assert api.metas.read("card", "shop/Promoted").body.strip() == "Promote me."
    assert api.metas.read("issue", "shop/Asked").positions[0].claim == "Ask about me."


def test_a_memory_is_added_found_edited_shared_and_erased(page, api):
    api.memories.import_records(
        {"content": f"Filler {number}", "type": "episodic", "source": {"tool": "test"}} for number in range(51)
    )
    page.goto("/memory")
    rows = page.get_by_role("list", name="Memories").get_by_role("link")
    dialog, opened = page.get_by_role("dialog"), page.get_by_role("complementary", name="Memory")
    page.get_by_role("button", name="Next page").click()
    expect(rows).to_have_count(1)

    page.get_by_role("button", name="Add a memory").click()
    dialog.get_by_label("Text").fill("<b>Staging</b> resets on Mondays")
    dialog.get_by_label("Tags").fill("ops，数据库")
    dialog.get_by_label("Expires").select_option("7d")
    page.keyboard.press("Control+Enter")
    expect(opened).to_contain_text("in 7 days")
    opened.get_by_role("button", name="Close").click()

    page.get_by_label("Search memories").fill("staging")
    expect(rows).to_have_count(1)
    rows.get_by_text("<b>Staging</b>").click()
    opened.get_by_role("button", name="Edit").click()
    dialog.get_by_label("Text").fill("Staging resets on Fridays")
    dialog.get_by_role("button", name="Save").click()
    expect(rows).to_contain_text("Fridays")
    page.get_by_label("Whose").select_option("shared")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    opened.get_by_role("button", name="Share").click()
    expect(rows).to_contain_text("Shared")
    assert_accessible(page)
    [stored] = api.memories.search("staging").memories
    assert (stored.tags, stored.shared, bool(stored.expires_at)) == (["ops", "数据库"], True, True)

    opened.get_by_role("button", name="Erase").click()
    expect(dialog).to_contain_text("for good")
    dialog.get_by_role("button", name="Erase").click()
    expect(page.get_by_text("Fridays")).to_have_count(0)
    assert api.memories.search("staging").memories == []
    page.get_by_role("button", name="Clear filters").click()
    expect(page.get_by_label("Search memories")).to_have_value("")
    expect(rows).to_have_count(50)


def test_a_saved_conversation_is_read_handed_off_and_deleted(new_page, server, api):
    messages = [{"role": "user", "content": "How often do we retry?"}, {"role": "assistant", "content": "Twice."}]
    with server.http(api.auth.create_key(tool="chat").token) as http:
        http.post("/v1/conversations", json={"model": "chat", "topic": "Retries", "messages": messages})
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto("/conversations")
    page.get_by_role("tab", name="Saved by chat tools").click()
    page.get_by_role("link", name="Retries").click()
    expect(page.get_by_role("article")).to_contain_text("Twice.")
    assert_accessible(page)

    for button in ("Hand off", "Write the handoff", "Copy the handoff"):
        page.get_by_role("button", name=button).click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert "How often do we retry?" in page.evaluate("navigator.clipboard.readText()")

    page.keyboard.press("Escape")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No saved conversations")).to_be_visible()
