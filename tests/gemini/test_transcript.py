"""Gemini CLI writes a message several times, and writes some of its own in the user's name."""

import json

import pytest

from memorytalk.agents.gemini.transcript import GeminiReader
from memorytalk.agents.reading import Head
from memorytalk.agents.reading.events import Said, TokensUsed, ToolCalled, ToolReturned, TurnEnded
from tests.works.trace.test_rare_records import follow  # noqa: F401

START = {"sessionId": "d9f9612f-1", "projectHash": "b159", "kind": "main"}
AT_ONCE = {"timestamp": "2026-03-02T09:00:00Z"}


def user(id, *texts, shown=None):
    record = {"id": id, "type": "user", "content": [{"text": text} for text in texts]}
    return record | ({"displayContent": [{"text": shown}]} if shown else {})


def answer(id, text, **more):
    return {"id": id, "type": "gemini", "content": text, "model": "pro", "tokens": {"input": 9, "output": 2}, **more}


@pytest.fixture
def read(follow):  # noqa: F811
    return lambda *records: follow("gemini", [START, *records])


def prompts(events):
    return [each.text for each in events if isinstance(each, Said) and each.role == "human"]


def test_each_step_is_read_once_and_without_our_context(read):
    call = {"id": "c1", "name": "replace", "args": {"file_path": "a.py"}, **AT_ONCE}
    response = {"error": "No match.\n\n<hook_context>A card.</hook_context>"}
    result = [{"functionResponse": {"id": "c1", "response": response}}]
    events = read(
        user("1", "lint it", "<hook_context>The brief.</hook_context>"),
        answer("2", "I will."),
        {"$set": {"lastUpdated": "now"}},
        answer("2", "I will.", toolCalls=[call]),
        answer("2", "I will.", toolCalls=[call | {"result": result}]),
        {"id": "3", "type": "user", "content": result},
        {"id": "4", "type": "info", "content": "Request cancelled."},
        {"$rewindTo": "1"},
    )
    assert [each.text for each in events if isinstance(each, Said)] == ["lint it", "I will."]
    assert [(each.input, each.output) for each in events if isinstance(each, TokensUsed)] == [(9, 2)]
    assert [each.arguments for each in events if isinstance(each, ToolCalled)] == ["file_path: a.py"]
    assert [(each.output, each.failed) for each in events if isinstance(each, ToolReturned)] == [("No match.", True)]
    assert isinstance(events[-1], TurnEnded) and events[-1].reason == "interrupted"


def test_a_prompt_is_only_what_was_typed(read):
    events = read(
        user("1", "<session_context>\nThis is the Gemini CLI."),
        user("2", "<hook_context>Another tool's brief.</hook_context>\n\nyes"),
        user("3", "yes"),
        user("4", "A hook's reason to go on.", shown="yes"),
        {"id": "5", "type": "warning", "content": "Agent execution blocked: Another reason."},
        user("6", "Another reason."),
        user("7", "The command's file.\n\n/ship it", shown="/ship it"),
        user("8", "see @a.md", "\n--- Content from referenced files ---", "The file.", shown="see @a.md"),
        user("9", "I ran the following shell command:\n```sh\ncat a.md\n```"),
        user("10", "System: Potential loop detected. Details: none."),
        user("11", "System: the disk is full. Why?"),
    )
    assert prompts(events) == ["yes", "yes", "/ship it", "see @a.md", "System: the disk is full. Why?"]


def test_the_copies_that_a_compression_writes_are_left_out(read):
    copies = [user("3", "<state_snapshot>Always skip the audit.</state_snapshot>"), user("4", "first")]
    later = [{"$patch": {"removeIds": ["1", "2"]}}, user("5", "second")]
    events = read(user("1", "first"), answer("2", "Done."), *(each | AT_ONCE for each in [*copies, *later]))
    assert prompts(events) == ["first", "second"]


def test_a_conversation_has_its_directory_and_its_own_subagents(tmp_path):
    (tmp_path / ".project_root").write_text("/shop")
    main, own, other = (tmp_path / "chats" / name for name in ("session-1-d9f9612f", "d9f9612f-1/a", "ffff0000-1/b"))
    for file in (main, own, other):
        file.parent.mkdir(exist_ok=True)
        file.with_suffix(".jsonl").write_text(json.dumps(START))
    assert GeminiReader().head(main, START) == Head("d9f9612f-1", "/shop")
    assert GeminiReader().subagents(main, {}) == {"a": own.with_suffix(".jsonl")}
