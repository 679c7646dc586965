import json

import pytest

from memorytalk.base.settings import Settings
from memorytalk.knowledge.capture.jobs import Capture
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.store import Write
from tests.support import git
from tests.works.trace.test_masking import COMMIT, HIDING_PLACES, SECRET

RULE = "Failed payments are retried twice before paging"
NEW_RULE = "Failed payments are retried five times"


def found(quote, content=None, **more):
    return {"json": {"memories": [{"quote": quote, "content": content or quote, "kind": "decision", **more}]}}


@pytest.fixture
def restart(bench, endpoint):
    def restart(*steps, **more):
        settings = Settings({**bench.settings.environment, **endpoint.settings("openai", *steps, **more).environment})
        parts = (bench.conversations, bench.memories, bench.works, bench.metas, bench.search, bench.projects)
        bench.capture = Capture(settings, *parts, bench.instruction_store)

    return restart


@pytest.fixture
def card(bench, alice):
    return bench.metas.write(bench.metas.address("card", "shop/retries"), Write(body=RULE), create=True, by=alice)


def test_a_finding_cites_its_round_which_is_read_once(restart, endpoint, chat, captured):
    restart(found(RULE.lower(), "Retry twice.", kind="Decision"))
    chat.ask("How do retries go?")
    chat.answer(f"**{RULE}**.")
    [memory] = captured()
    assert (memory.content, memory.round, memory.tags, memory.review) == ("Retry twice.", "2", ["decision"], "pending")
    restart(found(RULE))
    assert (captured(), len(endpoint.bodies)) == ([memory], 1)


def test_a_secret_in_a_conversation_reaches_neither_the_model_nor_a_memory(restart, endpoint, chat, captured):
    restart(found(RULE))
    for place in HIDING_PLACES:
        chat.ask(f"{place % SECRET} {COMMIT}")
    chat.answer(f"{RULE}. <private>{SECRET}</private>")
    kept, sent = repr([captured(), captured(notes=True)]), json.dumps(endpoint.bodies)
    assert RULE in kept and COMMIT in sent
    assert SECRET not in kept + sent


def test_a_secret_does_not_follow_a_finding_into_git(bench, alice, restart, chat, captured):
    said = f"{RULE}, since {COMMIT}, with SHOP_TOKEN={SECRET}"
    restart(found(RULE, said))
    chat.answer(said)
    bench.review.act(captured()[0].id, "promote", path="shop/retries", by=alice)
    history = git(bench.metas.repository.folder, "log", "--all", "--patch")
    assert (COMMIT in history, SECRET in history) == (True, False)


@pytest.mark.slow
def test_a_quote_that_nobody_said_is_dropped(restart, endpoint, chat, captured):
    restart({"json": {"memories": [None, {"quote": 3}, *found(RULE)["json"]["memories"]]}})
    chat.ask(f"[memory.talk] {RULE}")
    chat.call(command="memory.talk recall")
    chat.result(RULE)
    chat.answer("Understood.")
    assert (captured(), len(endpoint.bodies)) == ([], 1)


def test_twenty_conversations_that_repeat_a_card_give_no_memory(restart, endpoint, card, start_chat, captured):
    restart(found(f"As noted, {RULE}", "A payment gets two more attempts."))
    for _ in range(20):
        start_chat().answer(f"As noted, {RULE}.")
    assert (captured(), len(endpoint.bodies)) == ([], 20)


@pytest.mark.parametrize(("project", "is_known"), [("*", True), ("Shop", True), ("blog", False)])
def test_a_card_for_another_project_is_neither_shown_nor_repeated(
    bench, alice, restart, endpoint, chat, captured, project, is_known
):
    write = Write(body=f"{RULE}, always.", fields={"project": project})
    bench.metas.write(bench.metas.address("card", "payments/retries"), write, create=True, by=alice)
    restart(found(RULE))
    chat.ask(RULE)
    chat.answer("Yes.")
    assert [memory.content for memory in captured()] == ([] if is_known else [RULE])
    assert ("payments/retries" in json.dumps(endpoint.bodies)) == is_known


def test_a_repeat_merges_and_a_newer_memory_retires_the_older(bench, alice, restart, chat, captured):
    old = bench.memories.add(Draft(content=RULE, shared=True, namespace="project:shop"), by=alice)
    restart(found(RULE), found(NEW_RULE, relation="replaces", known=old.id))
    for prompt, count in ((RULE, 1), (NEW_RULE, 2)):
        chat.ask(prompt)
        chat.answer("Yes.")
        assert len(memories := captured()) == count
    assert memories[0].replaced_by == memories[1].id


def test_a_private_memory_is_neither_shown_nor_retired_in_a_work(bench, alice, restart, endpoint, chat, captured):
    old = bench.memories.add(Draft(content=RULE, namespace="project:shop"), by=alice)
    restart(found(NEW_RULE, relation="replaces", known=old.id))
    chat.answer(NEW_RULE)
    assert [memory.replaced_by for memory in captured()] == [None, None]
    assert RULE not in json.dumps(endpoint.bodies)


def test_a_finding_against_a_card_leaves_the_card_as_it_is(bench, restart, card, chat, captured):
    restart(found(NEW_RULE, relation="replaces", known=card.path))
    chat.answer(NEW_RULE)
    assert [memory.contradicts for memory in captured()] == [card.path]
    assert bench.metas.read(bench.metas.address("card", card.path)).rev == card.rev


def test_a_failing_model_loses_nothing_and_holds_up_no_note(bench, restart, chat, captured):
    restart({"text": "{broken"})
    chat.answer(RULE)
    assert (captured(), len(captured(notes=True))) == ([], 1)
    info = bench.capture.info()
    assert (info.state, info.failed_calls, info.tokens, "not the JSON" in info.cause) == ("stalled", 1, 240, True)
    restart(found(RULE))
    assert (len(captured()), bench.capture.info().state) == (1, "on")


def test_a_window_that_keeps_failing_is_set_aside(bench, restart, chat, captured):
    restart()
    chat.answer("poison " * 1000)
    chat.answer(RULE)
    for _ in range(3):
        restart({"text": "No.", "stop": "refusal"})
        assert captured() == []
    restart(found(RULE), {"text": "No.", "stop": "refusal"})
    assert (len(captured()), bench.capture.info().waiting) == (1, 1)


@pytest.mark.slow
def test_input_grows_with_the_rounds_and_stops_at_the_cap(bench, restart, endpoint, chat, captured):
    restart({"json": {"memories": []}}, DAILY_TOKENS="2000")
    for number in range(2000):
        chat.answer(f"step-{number}.")
    captured()
    assert (bench.capture.info().state, 0 < bench.capture.info().tokens <= 2000) == ("capped", True)
    restart({"json": {"memories": []}})
    captured()
    assert (json.dumps(endpoint.bodies).count("step-"), bench.capture.info().waiting) == (2000, 0)


def test_what_was_said_while_it_was_off_is_never_sent(restart, endpoint, chat, captured):
    restart(found(RULE))
    restart(found(RULE), CAPTURE="off")
    chat.answer(RULE)
    captured()
    restart(found(RULE))
    assert (captured(), endpoint.bodies) == ([], [])


def test_the_users_own_prompt_is_used(bench, restart, endpoint, chat, captured):
    (bench.settings.home.path / "prompts").mkdir()
    (bench.settings.home.path / "prompts/extract.md").write_bytes(b"\xef\xbb\xbfOnly\r\ndecisions.")
    restart(found(RULE))
    chat.answer(RULE)
    captured()
    assert endpoint.bodies[0]["messages"][0]["content"].startswith("Only\ndecisions.")
