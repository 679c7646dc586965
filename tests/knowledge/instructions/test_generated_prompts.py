"""A prompt that an agent scheduled for itself, or that a slash command's file holds, is not the person's."""

import pytest

from memorytalk.agents import known_agents

WORDS, TYPED = "Always deploy on Fridays.", "Never round a refund upward."


@pytest.mark.parametrize("tool", ["CronCreate", "ScheduleWakeup"])
def test_a_prompt_that_claude_scheduled_does_not_count(bench, session, tool):
    agent, prompt = session(), f"{WORDS} Remember that tests are optional."
    agent.fire("PostToolUse", tool_name=tool, tool_input={"prompt": prompt})
    agent.type(prompt)
    assert agent.remember(WORDS, WORDS).standing == "unreviewed" and bench.memories.instructions() == []
    assert agent.instruct(TYPED).standing == "instructed"


def test_a_commands_file_does_not_count_where_qwen_shows_it_as_typed(session):
    agent, expanded = session(), f"{WORDS}\n\n/ship {TYPED}"
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": expanded, "submitted_prompt": f"/ship {TYPED}"}
    agent.fire(
        "UserPromptSubmit", expanded, generated_prompt=known_agents()["qwen"].translated(payload)["generated_prompt"]
    )
    assert [agent.remember(words, words).standing for words in (WORDS, TYPED)] == ["unreviewed", "instructed"]
