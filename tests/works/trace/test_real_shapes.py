"""Records that agents write in their less usual moments."""

import json

import pytest

from memorytalk.agents import known_agents
from memorytalk.agents.reading.events import Said, TokensUsed
from memorytalk.agents.reading.transcripts import TranscriptPosition, read_batch


def claude(second, content, kind="user", **more):
    return {
        "type": kind,
        "uuid": f"u{second}",
        "timestamp": f"2026-03-02T09:00:{second:02}Z",
        "message": {"content": content},
    } | more


def codex(second, kind="event_msg", **payload):
    return {"type": kind, "timestamp": f"2026-03-02T09:00:{second:02}Z", "payload": payload}


@pytest.fixture
def read(tmp_path):
    def read(agent, records, end="\n", **options):
        (file := tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, records)) + end)
        return read_batch(TranscriptPosition(str(file)), known_agents()[agent].reader, **options)

    return read


COMMAND = (
    "<command-message>plan</command-message>\n<command-name>/plan</command-name>\n<command-args>ovens</command-args>"
)
QUEUED = {"type": "queue-operation", "timestamp": "2026-03-02T09:00:05Z"}
RESULT = {"type": "tool_result", "tool_use_id": "t", "content": "ok"}


@pytest.mark.parametrize(
    ("agent", "records", "said"),
    [
        ("claude", [claude(1, COMMAND), claude(2, "Expanded", isMeta=True)], ["/plan ovens"]),
        ("claude", [claude(1, [RESULT, {"type": "text", "text": "but not that"}])], ["but not that"]),
        ("claude", [claude(1, "one"), claude(2, "two"), claude(1, "one"), claude(3, "one")], ["one", "two", "one"]),
        ("claude", [QUEUED, claude(1, "copied"), claude(6, "own")], ["own"]),
        ("codex", [codex(1, type="item_completed", item={"type": "Plan", "text": "Measure"})], ["Measure"]),
        (
            "codex",
            [
                codex(1, "session_meta", id="b", forked_from_id="a"),
                codex(1, type="user_message", message="copied"),
                codex(9, type="user_message", message="own"),
            ],
            ["own"],
        ),
    ],
)
def test_each_thing_that_was_said_is_read_once(read, agent, records, said):
    assert [event.text for event in read(agent, records).events if isinstance(event, Said)] == said


def test_an_older_codexs_tokens_are_counted_once(read):
    usage = {"input_tokens": 900, "output_tokens": 40}
    total, record = (
        codex(2, type="token_count", info={"total_token_usage": usage}),
        codex(2, "token_usage_record", usage=usage),
    )
    for records in ([total], [total, total], [total, record], [record, total]):
        assert [
            (each.input, each.output) for each in read("codex", records).events if isinstance(each, TokensUsed)
        ] == [(900, 40)]


def test_a_last_line_with_no_end_is_read_only_by_an_import(read):
    assert [bool(read("claude", [claude(1, "one")], end="", is_past=past).events) for past in (False, True)] == [
        False,
        True,
    ]


def test_what_is_not_understood_is_counted(read):
    assert (
        read("claude", [claude(1, "one", kind="hologram"), {"type": "summary"}, claude(2, "two")]).position.unknown == 1
    )
