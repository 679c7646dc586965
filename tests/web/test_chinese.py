import pytest
from playwright.sync_api import expect

from memorytalk.base.values.imports import OriginFile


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


def test_review_history_and_a_working_note_are_in_the_readers_language(page, api, server):
    def as_agent(*arguments):
        server.run(*arguments, "--user", "alice", MEMORY_TALK_AGENT="claude")

    api.metas.write("card", "金额", body="金额用分。")
    as_agent("decide", "缩略图", "--choose", "上传时生成", "--reject", "用到时生成", "太慢")
    as_agent("meta", "edit", "card", "金额", "--body", "金额用元。")
    page.goto("/memory/review")
    for title, texts in [("编辑：金额", ["alice 的 claude"]), ("缩略图", ["选择：上传时生成", "否决：用到时生成"])]:
        page.get_by_role("button", name=title).click()
        for text in texts:
            expect(page.get_by_role("article")).to_contain_text(text)

    note = api.memories.note(api.works.create("发布").id, "Asked: 发布新版\nNext: The last request has no answer yet.")
    page.goto(f"/memory?id={note.id}")
    expect(page.get_by_role("complementary", name="记忆")).to_contain_text("请求：发布新版 下一步：最后一个请求")

    page.goto("/knowledge/card?path=金额&tab=history")
    expect(page.get_by_role("button", name="写入：金额")).to_be_visible()
    page.get_by_role("navigation").get_by_role("button", name="alice").click()
    page.get_by_role("menuitemradio", name="English").click()
    expect(page.get_by_role("button", name="Wrote 金额")).to_be_visible()


def test_settings_alerts_warnings_and_faults_are_chinese(page, api, server):
    page.goto("/settings/index")
    expect(page.get_by_text("就能按语义搜索")).to_be_visible()
    page.goto("/settings/layers")
    expect(page.get_by_text("一条已有定论的事实")).to_be_visible()
    page.get_by_role("button", name="添加层").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("layer: note\nfile: []")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("第 2 行：在 顶层 处，不能有“file”")

    parent = api.works.create("开店").id
    soup, bread = (api.works.create(goal, parent=parent).id for goal in ("煮汤", "烤面包"))
    api.works.update(bread, after=[soup])
    server.client().works.update(soup, outcome="dropped")
    api.metas.set_manager("商店", parent)
    api.imports.origin([OriginFile(path="商店/菜单.md", content_base64="U291cA==")])
    page.goto(f"/works/{parent}?panel=inbox")
    expect(page.get_by_text("它等待的 “煮汤” 已被放弃")).to_be_visible()
    expect(page.get_by_text("导入：商店/菜单.md")).to_be_visible()

    api.metas.write("card", "重试", body="支付失败后重试两次，然后通知值班的人。")
    page.goto("/knowledge/card/new")
    page.get_by_label("标题").fill("支付重试")
    page.get_by_role("textbox", name="结论").fill("支付失败后重试两次，然后通知值班的人。")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("它可能与卡片“重试”重复或矛盾")).to_be_visible()

    page.goto("/memory")
    page.get_by_role("button", name="添加记忆").click()
    for length, cause in [(11_000, "记忆的 内容 必须是"), (21_000, "内容: 最多")]:
        page.get_by_label("内容").fill("长" * length)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text(cause)


@pytest.mark.parametrize(
    ("locale", "dispute", "card", "body", "question"),
    [
        ("en-US", "Dispute", "退款", "退款原路退回。", "是否仍然成立：退款？"),
        ("zh-CN", "质疑", "Refunds", "Refund to the same card.", "Is this still true: Refunds?"),
    ],
)
def test_a_disputes_question_is_in_the_cards_language_and_not_the_readers(
    new_page, api, locale, dispute, card, body, question
):
    api.metas.write("card", card, body=body)
    (page := new_page(locale=locale)).goto(f"/knowledge/card?path={card}")
    page.get_by_role("button", name=dispute, exact=True).click()
    page.get_by_role("dialog").get_by_role("textbox").first.fill("Vouchers")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name=question)).to_be_visible()
    assert api.metas.read("issue", card).fields["question"] == question
