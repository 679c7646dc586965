import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(new_page):
    return new_page(locale="zh-CN")


@pytest.mark.parametrize(
    ("locale", "cause", "step"),
    [("zh-CN", "没有工作“work_0”。", "试试搜索"), ("en-US", "There is no work 'work_0'.", "Try searching")],
)
def test_a_refusal_is_in_the_readers_language_with_a_step_on_the_page(new_page, locale, cause, step):
    (page := new_page(locale=locale)).goto("/works/work_0")
    expect(page.get_by_role("alert")).to_contain_text(cause)
    expect(page.get_by_role("alert")).to_contain_text(step)


def test_news_names_its_work_and_reasons_are_chinese(page, api, server):
    work, other = api.works.create("发布").id, server.client()
    other.works.update(other.works.create("写文档 {0}", parent=work).id, outcome="dropped", reason="done")
    api.metas.write("card", "重试", body="**注意：**重试两次。", fields={"pinned": True})
    page.goto("/")
    expect(page.get_by_role("list", name="发布").get_by_role("link").nth(1)).to_contain_text(
        "写文档 {0} · 状态：进行中 → 已归档 (已放弃: done)"
    )
    page.goto(f"/works/{work}?panel=told")
    expect(page.get_by_text("已置顶")).to_be_visible()
    page.goto("/knowledge/card?path=重试")
    expect(page.locator("strong")).to_have_text("注意：")


def test_tags_split_at_the_chinese_comma_and_a_question_is_asked_in_chinese(page, api):
    page.goto("/memory")
    page.get_by_role("button", name="添加记忆").click()
    page.get_by_label("内容").fill("退款原路退回")
    page.get_by_role("dialog").get_by_label("标签").fill("支付、客服")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="升级为卡片").wait_for()
    memory = api.memories.get(page.url.rpartition("=")[2])
    assert set(memory.tags) == {"支付", "客服"}
    api.memories.review(memory.id, "issue", "退款")
    assert api.metas.read("issue", "退款").fields["question"] == "是否属实：退款原路退回"
