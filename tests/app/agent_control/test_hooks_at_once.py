"""An agent may run a conversation's hooks at the same time."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from memorytalk.knowledge.metas.store import Write

FACT = "Payments are retried twice."


@pytest.mark.slow
def test_a_start_and_a_first_prompt_that_come_together_bring_one_brief(bench, alice, tmp_path, monkeypatch):
    # The two must really overlap. A start that comes after the prompt was answered means a new context.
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
