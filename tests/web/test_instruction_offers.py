from dataclasses import replace

import pytest
from playwright.sync_api import expect

from memorytalk.base.clock import instant
from memorytalk.knowledge.memories.drafts import Draft
from tests.support.browser import assert_accessible


@pytest.fixture
def instructions(instance):
    """Four with an offer. Name this before `page`, since it writes before the server starts."""
    with instance.workbench() as bench:
        for day, text in enumerate(("Share me.", "Hide me.", "Drop me.", "Repeat me."), 1):
            words = f"<b>I said</b> {text.replace('me', 'this')}"
            said = {"quote": words, "said_at": instant(), "created_at": f"2026-01-0{day}T00:00:00Z"}
            draft = Draft(content=text, shared=text == "Repeat me.", **said)
            last = bench.memories.add(draft, by=replace(bench.accounts.owner(None), name="alice"))
        bench.memories.mark(last.id, sessions=["one", "two"])


def test_instructions_are_shared_kept_private_dropped_and_made_cards(instructions, page, api):
    page.goto("/memory/review")
    shown, dialog = page.get_by_role("article", name="Instruction"), page.get_by_role("dialog")
    expect(shown.get_by_role("figure", name="In the words of alice")).to_contain_text("<b>I said</b> Share this.")
    expect(shown.get_by_role("figure", name="As the agent put it")).to_contain_text("Share me.")
    assert_accessible(page)
    page.keyboard.press("t")

    expect(shown).to_contain_text("Hide me.")
    page.keyboard.press("e")
    dialog.get_by_label("Text").fill("Hide me well.")
    page.keyboard.press("Control+Enter")
    expect(dialog).to_be_hidden()
    expect(shown).to_contain_text("Hide me well.")
    shown.get_by_role("button", name="Leave private").click()

    expect(shown).to_contain_text("Drop me.")
    page.keyboard.press("x")
    dialog.get_by_role("button", name="Erase").click()

    expect(shown).to_contain_text("said more than once")
    shown.get_by_role("button", name="Promote to a card").click()
    expect(dialog.get_by_role("combobox")).to_have_value("Repeat me")
    dialog.get_by_role("button", name="Promote to a card").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert {(each.content, each.shared, each.card) for each in api.memories.page().memories} == {
        ("Share me.", True, None),
        ("Hide me well.", False, None),
        ("Repeat me.", True, "Repeat me"),
    }


def test_an_offer_is_in_chinese_and_sharing_can_be_undone(instructions, new_page, api):
    page = new_page(locale="zh-CN")
    page.goto("/memory/review")
    shown = page.get_by_role("article", name="指示")
    expect(shown).to_contain_text("alice 的原话")
    shown.get_by_role("button", name="与团队共享").click()
    expect(shown).to_contain_text("Hide me.")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("button", name="撤销").click()
    assert [each.content for each in api.memories.page().memories if each.shared] == ["Repeat me."]
