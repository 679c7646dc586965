"""An agent may run a conversation's hooks at the same time."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from memorytalk.knowledge.metas.store import Write

FACT = "Payments are retried twice."


@pytest.mark.slow
def test_a_start_and_a_first_prompt_that_come_together_bring_one_brief(bench, alice, tmp_path, monkeypatch):
    both_have_begun, begin = Barrier(2, timeout=30), bench.hooks._turn

    def begin_together(*arguments):
        turn = begin(*arguments)
        both_have_begun.wait()
        return turn

    monkeypatch.setattr(bench.hooks, "_turn", begin_together)
    bench.metas.write(
        bench.metas.address("card", "retries"), Write(body=FACT, fields={"pinned": True}), create=True, by=alice
    )
    events = [
        {"hook_event_name": "UserPromptSubmit", "prompt": "Hello"},
        {"hook_event_name": "SessionStart", "source": "new"},
    ]
    with ThreadPoolExecutor(2) as pool:
        for number in range(30):
            common = {"session_id": f"conversation-{number}", "cwd": str(tmp_path)}
            answers = [pool.submit(bench.hooks.handle, "copilot", common | each, by=alice) for each in events]
            assert sum(FACT in answer.result() for answer in answers) == 1


@pytest.mark.parametrize(
    ("source", "is_briefed_again"),
    [("new", False), ("startup", False), ("clear", True), ("compact", True), ("resume", True)],
)
def test_a_start_that_comes_after_the_first_prompt_brings_a_brief_only_for_a_new_context(
    card, hook, source, is_briefed_again
):
    card("retries", FACT, pinned=True)
    assert FACT in hook("UserPromptSubmit")
    assert (FACT in hook("SessionStart", source=source)) == is_briefed_again
    assert FACT not in hook("UserPromptSubmit")
