"""The line that a person sees when their agent is told something, or keeps an instruction."""

import json
import time
from dataclasses import replace

import pytest

from memorytalk.base.notice import is_turned_off, with_notice
from memorytalk.base.sources.citations import numbered_title
from memorytalk.errors import Forbidden
from tests.support import git
from tests.support.notices import split_output

RETRIES, QUESTION = "The payment gateway will retry twice.", "How often does the payment gateway retry?"
TABS = "always indent Makefiles with tabs"
PROMPT, LISTING = "UserPromptSubmit", {"tool_name": "Bash", "tool_input": {"command": "ls"}}


@pytest.fixture
def fire(bench, alice, shop):
    """Gives the line for the person, and the rest of the output."""

    def call(event, prompt="Hello", *, agent="claude", by=alice, deadline=None, **more):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(shop), "prompt": prompt, **more}
        return split_output(bench.hooks.handle(agent, {"shows_toasts": True} | payload, deadline=deadline, by=by))

    return call


@pytest.fixture
def remember(bench, shop):
    def call(text, quote, by, **options):
        agent = replace(by, through_agent=True)
        return bench.memory_actions.remember(text, quote=quote, directory=str(shop), by=agent, **options)

    return call


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot", "opencode"])
def test_a_line_names_the_first_thing_told_and_counts_the_rest(fire, card, agent):
    for path in ("shop/payment gateway retry", "shop/logging", "shop/时区"):
        card(path, RETRIES if "retry" in path else "Ask the team.")
    line, rest = fire(PROMPT, QUESTION, agent=agent)
    assert line == "memory.talk: payment gateway retry, and 2 more"
    assert RETRIES in rest and "and 2 more" not in rest
    assert fire(PROMPT, QUESTION, agent=agent) == fire("Stop", agent=agent) == ("", "")


def test_a_decision_record_is_named_by_its_number_and_title(bench, fire, shop, alice):
    (shop / "docs/adr").mkdir(parents=True)
    text = f"# 7. Retry payments twice\n\n## Status\n\nAccepted\n\n## Decision\n\n{RETRIES}\n"
    (shop / "docs/adr/0007-retry-payments.md").write_text(text)
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add")
    bench.sources.learn(shop, by=alice)
    assert fire(PROMPT, "Retry the payments at the gateway")[0] == "memory.talk: ADR 0007 Retry payments twice"


@pytest.mark.parametrize(
    ("path", "title", "named"),
    [
        ("docs/adr/0007-x.md", "Retry twice", "ADR 0007 Retry twice"),
        ("docs/adr/0007-x.md", "ADR-7: Retry twice", "ADR-7: Retry twice"),
        ("docs/adr/0003-x.md", "3.12 is the oldest Python", "ADR 0003 3.12 is the oldest Python"),
        ("rfcs/12-x/README.md", "12、重试两次", "RFC 12 重试两次"),
        ("proposals/004-x.md", "Retry twice", "Retry twice"),
        ("docs/adr/retries.md", "Retry twice", "Retry twice"),
    ],
)
def test_a_record_gets_only_the_number_that_its_path_gives(path, title, named):
    assert numbered_title(path, title) == named


def test_an_empty_brief_shows_nothing(fire, worker):
    for line, rest in (fire("SessionStart"), fire("SessionStart", by=worker, session_id="s2")):
        assert line == "" and "Nothing in the team's memory" in rest


def test_qwen_shows_all_at_its_stop_and_still_stops(fire, card):
    card("shop/logging", "Log in JSON.")
    assert fire("SessionStart", agent="qwen")[0] == ""
    card("shop/payment gateway retry", RETRIES)
    assert fire(PROMPT, QUESTION, agent="qwen")[0] == ""
    assert fire("Stop", agent="qwen") == ("memory.talk: payment gateway retry, and 1 more", "")
    assert fire("Stop", agent="qwen") == ("", "")


@pytest.mark.parametrize("options", [{"agent": "kimi"}, {"agent": "opencode", "shows_toasts": None}])
def test_there_is_no_line_where_it_would_reach_the_model(fire, card, options):
    card("shop/payment gateway retry", RETRIES)
    line, rest = fire(PROMPT, f"Remember that we {TABS}. {QUESTION}", **options)
    assert line == "" and RETRIES in rest and "memory.talk:" not in rest
    assert fire("Stop", **options) == ("", "")


def test_corrections_refusals_and_news_say_what_they_are(bench, fire, card, worker, alice):
    card("shop/no floats", "Money is in cents.", forbid=["float"])
    fire("SessionStart", by=worker)
    edit = {"tool_name": "Write", "tool_input": {"file_path": "tax.py", "content": "float(1)"}}
    line, rest = fire("PreToolUse", by=worker, **edit)
    assert line == "memory.talk: refused an edit: no floats" and '"deny"' in rest
    card("shop/no floats", "Money is in mills.")
    line, rest = fire("Stop", by=worker)
    assert line.startswith("memory.talk: correction: no floats") and json.loads(rest)["decision"] == "block"
    bench.works.tell(worker.work, "The build\nis red", by=alice)
    assert fire("PostToolUse", by=worker, **LISTING)[0] == "memory.talk: news: The build is red"


def test_what_a_subagent_is_told_shows_at_its_parents_next_hook(fire, card):
    fire(PROMPT)
    card("shop/logging", "Log in JSON.", pinned=True)
    line, rest = fire("SubagentStart", agent_id="a1")
    assert line == "" and "Log in JSON" in rest
    assert fire("PostToolUse", agent_id="a1", **LISTING) == ("", "")
    assert fire("PostToolUse", **LISTING) == ("memory.talk: logging", "")


def test_remember_that_is_announced_once_though_the_agent_also_calls_remember(fire, remember, alice):
    fire("SessionStart")
    line, rest = fire(PROMPT, f"Remember that we {TABS}.")
    assert line.lower() == f"memory.talk: saved a private instruction: we {TABS}".lower() and rest == ""
    assert remember(f"We {TABS}.", f"we {TABS}", alice).is_instruction
    assert fire("PostToolUse", **LISTING) == fire("Stop") == ("", "")


def test_one_line_holds_both_what_was_kept_and_what_was_told(fire, card):
    card("shop/logging", "Log in JSON.")
    line, _ = fire(PROMPT, "记住：这个项目永远不要用浮点数表示金额", agent="opencode")
    assert line == "memory.talk: saved a private instruction: 这个项目永远不要用浮点数表示金额; told: logging"


def test_a_call_to_remember_is_announced_in_its_own_conversation_by_a_hook_that_is_heard(fire, remember, worker):
    fire(PROMPT, by=worker, session_id="other")
    fire(PROMPT, f"No, {TABS}.", by=worker)
    assert not remember("Deploy on Fridays.", "deploy on Fridays", worker).is_instruction
    assert fire("PostToolUse", by=worker, **LISTING)[0] == ""
    remember(TABS, TABS, worker)
    assert fire("PostToolUse", by=worker, session_id="other", **LISTING)[0] == ""
    assert fire("PostToolUse", by=worker, deadline=time.time() - 1, **LISTING) == ("", "")
    assert fire("Stop", by=worker) == (f"memory.talk: saved a shared instruction: {TABS}", "")


def test_a_work_shows_nothing_of_what_was_saved_up_outside_it(bench, fire, worker, alice):
    bench.accounts.add("carol", by=bench.accounts.owner(None))
    fire(PROMPT, f"Remember that we {TABS}.", agent="qwen")
    fire("SessionStart", agent="qwen", by=worker, source="resume")
    assert fire("Stop", agent="qwen", by=worker) == ("", "")
    assert TABS not in "".join(fire("SessionStart", by=worker, session_id="s2"))
    assert TABS in fire("SessionStart", session_id="s3")[0]


def test_a_long_private_memory_is_named_by_the_part_that_was_given(bench, fire, worker, alice):
    bench.accounts.update("alice", private_in_works=True, by=alice)
    fire("SessionStart", by=worker)
    filler = "\n\n".join(f"第{n}段：" + "与此无关的内容。" * 20 for n in range(20))
    bench.memory_actions.remember(f"My salary is secret.\n\n{filler}\n\n{RETRIES}", by=alice)
    line, rest = fire(PROMPT, QUESTION, by=worker)
    assert RETRIES in rest and line and "salary" not in line + rest


def test_a_line_is_one_line_that_cannot_drive_a_terminal():
    printed = with_notice("claude", {"hook_event_name": "Stop"}, "a\x1b[2J\r\nb\u2028c\u202e\x9b\0\ud800 重试")
    assert json.loads(printed) == {"systemMessage": "memory.talk: a[2J b c 重试"}


def test_each_person_turns_off_their_own_and_the_agent_is_still_told(bench, instance, fire, card, alice):
    admin = bench.accounts.owner(None)
    card("shop/payment gateway retry", RETRIES)
    for other in (admin, replace(alice, through_agent=True)):
        with pytest.raises(Forbidden):
            bench.accounts.update("alice", notices=False, by=other)
    bench.accounts.update("alice", notices=False, by=alice)
    line, rest = fire(PROMPT, f"Remember that we {TABS}. {QUESTION}")
    assert line == "" and RETRIES in rest
    assert fire(PROMPT, by=admin, session_id="s2")[0]
    assert [is_turned_off(str(instance.home), user) for user in ("Alice", None)] == [True, False]
    bench.accounts.update("alice", notices=True, by=alice)
    assert fire("Stop") == ("", "") and not is_turned_off(str(instance.home), "alice")
