"""What the server stores or reports in its own words reaches the page with its translation."""

import pytest

from memorytalk.base.patterns import Pattern
from memorytalk.errors import Invalid, MemoryTalkError, NotFound
from memorytalk.knowledge.metas import plain_yaml
from memorytalk.llm.exchange import Cause
from tests.server.test_phrases import in_chinese


def test_why_a_child_could_not_start_is_translated(make_instance):
    with make_instance(MEMORY_TALK_TMUX_SOCKET="/dev/null/tmux.sock").workbench() as bench:
        owner = bench.accounts.owner(None)
        parent = bench.works.create("Ship", by=owner).id
        with pytest.raises(MemoryTalkError) as failed:
            bench.spawner.spawn(parent, "cat://", "Test", by=owner)
        reason, cause = bench.works.get(bench.works.generations(parent)[1][0]).reason, failed.value.message
        assert (reason, in_chinese(reason)) == (f"It could not start: {cause}", f"无法启动：{in_chinese(cause)}")
        assert in_chinese(cause) != cause
        news = bench.inboxes.read(parent, limit=1)[0]
        assert f"无法启动：{in_chinese(cause)}" in in_chinese(news.phrase)


@pytest.mark.parametrize(
    ("text", "chinese"),
    [
        ("a: 1\na: 2", "键“a”重复了"),
        ("a: *b", "没有别名 *b"),
        ("[a]: 1", "键必须是文字"),
        ("a: 1\n---\nb: 2", "不止一个文档"),
        ("[" * 200 + "]" * 200, "嵌套超过"),
    ],
    ids=["duplicate", "alias", "key", "documents", "depth"],
)
def test_what_our_own_reader_finds_in_yaml_is_translated(text, chinese):
    with pytest.raises(Invalid) as refused:
        plain_yaml.load(text, is_prose=lambda key: False)
    assert chinese in in_chinese(refused.value.message)


def test_a_pattern_that_repeats_too_often_is_refused_in_chinese():
    with pytest.raises(Invalid, match="its repeat counts are too large") as refused:
        Pattern("(a{1000}){1000}")
    assert in_chinese(refused.value.message).endswith("重复次数太大")


def test_a_models_failure_and_its_hint_are_translated():
    error = Cause.KEY.failure("openai", "HTTP 401")
    assert error.message == "The model provider `openai` refused the key (HTTP 401)."
    assert in_chinese(error.message) == "模型提供方 `openai` 拒绝了密钥 (HTTP 401)。"
    assert in_chinese(error.hint).startswith("请检查")


def test_a_proposal_that_a_teammate_kept_is_not_named_by_its_id(server):
    api = server.client()
    api.metas.write("card", "money", body="Cents.")
    server.run("meta", "edit", "card", "money", "--body", "Decimals.", MEMORY_TALK_AGENT="claude")
    (proposal,) = api.metas.review_queue()
    assert api.metas.review_item(proposal.id[:9]).id == proposal.id
    api.metas.review(proposal.id, "keep")
    with pytest.raises(NotFound, match="not waiting for review") as refused:
        api.metas.review_item(proposal.id)
    assert "prop_" not in refused.value.message
