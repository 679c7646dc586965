import pytest
from playwright.sync_api import expect

from memorytalk.base.actor import SYSTEM
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write
from tests.support import make_repository
from tests.support.browser import PHONE, assert_accessible
from tests.support.stored_instructions import SENTENCE, WORDS, give, store_instruction


@pytest.fixture
def api(migrated):
    """Alice has a private instruction that replaced an older one. Bob has a shared one that is disputed."""
    with migrated.workbench() as bench:
        added = (bench.accounts.add(name, password="correct horse", by=SYSTEM) for name in ("alice", "bob"))
        alice, bob = (bench.accounts.owner(each.name) for each in added)
        bench.projects.at(make_repository(migrated.root / "shop"))
        old = store_instruction(bench, alice, "Amounts of money are floats.", "floats are fine for money")
        new = store_instruction(bench, alice, paths=["billing/**"])
        bench.memories.mark(old.id, replaced_by=new.id)
        question = Write(fields={"question": "Which language?"})
        bench.metas.write(Address("issue", "shop/language"), question, create=True, by=bob)
        disputed = store_instruction(bench, bob, "提交说明用中文。", "以后 <b>commit</b> 都写中文", shared=True)
        bench.memories.mark(disputed.id, issue="shop/language")
        bench.memory_actions.remember("Staging resets on Mondays.", project="shop", by=alice)
        give(bench, new)
        give(bench, new)
    return migrated.start().client(user="alice")


@pytest.fixture
def server(api, migrated):
    return migrated


def rows(page, title="Instructions"):
    page.goto("/projects")
    return page.get_by_role("region", name=title, exact=True).get_by_role("listitem")


def test_a_projects_page_says_who_said_each_and_how_it_stands(page):
    listed = rows(page)
    money = listed.filter(has_text=SENTENCE)
    expect(money.get_by_role("figure", name="In the words of alice")).to_contain_text(WORDS)
    expect(money.get_by_role("figure", name="As the agent put it")).to_contain_text(SENTENCE)
    for text in ("billing/**", "Said by alice", "Given 2 times", "Private", "Instructed"):
        expect(money).to_contain_text(text)
    expect(listed).to_have_count(2)
    page.get_by_text("No longer given (1)").click()
    expect(listed.filter(has_text="are floats").get_by_role("link")).to_have_text("a newer instruction")
    assert_accessible(page)
    listed.filter(has_text="<b>commit</b>").get_by_role("link", name="shop/language").click()
    expect(page.get_by_text("Which language?").first).to_be_visible()


def test_one_is_edited_made_a_rule_or_dropped_where_it_is_listed(page, api):
    listed, dialog = rows(page), page.get_by_role("dialog")
    money = listed.filter(has_text=SENTENCE)
    money.get_by_role("button", name="Edit").click()
    dialog.get_by_label("Files").fill("billing/**, tax/**")
    page.keyboard.press("Enter")
    expect(money).to_contain_text("billing/**, tax/**")

    money.get_by_role("button", name="Promote to a card").click()
    dialog.get_by_label("Forbidden patterns").fill("float(")
    page.keyboard.press("Control+Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("not usable")
    dialog.get_by_label("Forbidden patterns").fill("float\\(\n\n0{1,2}\\.5")
    assert_accessible(page)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("region", name="Rules")).to_contain_text("shop/Amounts of money are whole cents")
    [rule] = api.rules.holding("shop")
    assert (rule.paths, rule.forbid) == (["billing/**", "tax/**"], ["float\\(", "0{1,2}\\.5"])

    listed.filter(has_text="提交说明").get_by_role("button", name="Erase").click()
    dialog.get_by_role("button", name="Erase").click()
    expect(page.get_by_text("None yet. Correct an agent")).to_be_visible()


def test_the_consent_is_switched_in_chinese_on_a_phone(new_page):
    alices, bobs = new_page(locale="zh-CN", **PHONE), rows(new_page("bob"))
    expect(bobs).to_have_count(1)
    expect(rows(alices, "指示").filter(has_text="alice 的原话")).to_contain_text("已给出 2 次")
    assert alices.evaluate("[...document.querySelectorAll('li *')].every(e => e.getBoundingClientRect().right <= 390)")
    consent = alices.get_by_label("把我在这个项目中的指示共享给团队")
    consent.click()
    expect(alices.get_by_text("共享了 1 条指示")).to_be_visible()
    expect(consent).to_be_checked()
    expect(bobs).to_have_count(2)
    expect(bobs.page.get_by_label("Share my instructions")).not_to_be_checked()
    consent.click()
    expect(alices.get_by_text("收回了 1 条指示")).to_be_visible()
    expect(bobs).to_have_count(1)


def test_instructions_have_a_list_of_their_own(page):
    page.goto("/memory")
    expect(page.get_by_role("list", name="Memories").get_by_role("link")).to_have_count(4)
    page.get_by_role("navigation").get_by_role("link", name="Instructions").click()
    listed = page.get_by_role("list", name="Instructions").get_by_role("link")
    expect(listed).to_have_count(3)
    listed.filter(has_text="Given 2 times").click()
    expect(page.get_by_role("complementary").get_by_role("figure", name="In the words of alice")).to_contain_text(WORDS)
    expect(page.get_by_role("complementary").get_by_text("Type", exact=True)).to_be_hidden()
    assert_accessible(page)
    page.get_by_role("searchbox", name="Search instructions").fill("floa")
    expect(listed).not_to_have_count(3)
    expect(listed.filter(has_text="are floats")).to_be_visible()
