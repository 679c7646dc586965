"""What the server stores or reports in its own words reaches the page with its translation."""

import pytest

from memorytalk.errors import MemoryTalkError, NotFound
from memorytalk.llm.exchange import Cause
from tests.server.test_phrases import in_chinese


def test_why_a_child_could_not_start_is_translated(make_instance):
    with make_instance(MEMORY_TALK_TMUX_SOCKET="/dev/null/tmux.sock").workbench() as bench:
        owner = bench.accounts.owner(None)
        parent = bench.works.create("Ship", by=owner).id
        with pytest.raises(MemoryTalkError) as failed:
            bench.spawner.spawn(parent, "cat://", "Test", by=owner)
        reason, cause = bench.works.get(bench.works.generations(parent)[1][0]).reason, failed.value.message
        assert (reason, in_chinese(reason)) == (f"It could not start: {cause}", f"无法启动：{cause}")
        news = bench.inboxes.read(parent, limit=1)[0]
        assert f"无法启动：{in_chinese(cause)}" in in_chinese(news.phrase)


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
