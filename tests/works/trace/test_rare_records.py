"""Forks, queued messages, slash commands and web searches are each read once."""

import json

import pytest

from memorytalk.agents import known_agents
from memorytalk.agents.reading.events import Moved, Said, ToolCalled
from memorytalk.agents.reading.transcripts import TranscriptPosition, read_batch


def user(text, **more):
    return {"type": "user", "message": {"content": text}, **more}


def answer(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}}


def queue(operation, content=None, **more):
    return {"type": "queue-operation", "operation": operation, "content": content, **more}


def attached(text):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}}


def command(name, arguments):
    return user(
        f"<command-name>/{name}</command-name>\n  <command-message>{name}</command-message>\n"
        f"  <command-args>{arguments}</command-args>"
    )


def stamped(records):
    times = ({"timestamp": f"2026-03-02T09:00:{n:02}Z", "time": 1_772_442_000_000 + n} for n in range(60))
    return [f"{json.dumps(time | record)}\n" for time, record in zip(times, records, strict=False)]


@pytest.fixture
def follow(tmp_path):
    """Read each line as it is written, with the position stored in between."""

    def follow(agent, records, *, is_over=False):
        file, events = tmp_path / "t.jsonl", []
        position = TranscriptPosition(str(file))
        for number, line in enumerate(stamped(records), 1):
            with file.open("a") as lines:
                lines.write(line)
            batch = read_batch(position, known_agents()[agent].reader, is_past=is_over and number == len(records))
            stored = json.dumps(vars(batch.position))
            assert "lint" not in stored
            position, events = TranscriptPosition(**json.loads(stored)), events + batch.events
        assert position.unknown == 0
        return events

    return follow


def said(events):
    return [event.text for event in events if isinstance(event, Said)]


LINT = queue("enqueue", "lint")
NOTICE = "<task-notification>done</task-notification>"


@pytest.mark.parametrize(
    ("between", "texts"),
    [
        ([LINT, queue("remove")], ["lint"]),
        ([queue("enqueue", [{"type": "text", "text": "lint"}]), queue("remove", "lint")], ["lint"]),
        ([LINT, queue("dequeue")], ["lint"]),
        ([LINT, queue("remove", "lint", reason="absorbed_mid_turn"), attached("lint")], ["lint"]),
        ([LINT, attached("lint"), queue("remove")], ["lint"]),
        ([LINT, LINT, queue("remove"), queue("remove"), attached("lint"), attached("lint")], ["lint", "lint"]),
        ([LINT, answer("one"), queue("dequeue"), user("lint")], ["one", "lint"]),
        ([LINT, queue("remove"), answer("one"), user("lint")], ["lint", "one", "lint"]),
        ([LINT, queue("enqueue", "b"), queue("dequeue"), queue("dequeue"), user("lint\nb")], ["lint\nb"]),
        ([LINT, queue("popAll", "lint")], []),
        ([LINT, queue("dequeue"), user("lint", isMeta=True)], []),
        ([queue("enqueue", NOTICE), LINT, queue("remove"), answer("one"), queue("remove")], ["one", "lint"]),
    ],
)
@pytest.mark.parametrize("is_over", [False, True])
def test_a_queued_message_is_read_once_where_claude_took_it(follow, between, texts, is_over):
    assert said(follow("claude", [user("go"), *between, answer("end")], is_over=is_over)) == ["go", *texts, "end"]


def test_an_import_reads_a_message_that_never_left_the_queue_in_its_own_directory(follow):
    events = follow("claude", [user("go", cwd="/shop"), LINT, user("on", cwd="/bank")], is_over=True)
    assert (said(events), events[-2]) == (["go", "on", "lint"], Moved(events[-1].at_ns, "/shop"))


@pytest.mark.parametrize(
    ("record", "texts"),
    [
        (command("plan", "Ovens:\n- fuses"), ["/plan Ovens:\n- fuses"]),
        (command("review", "12"), ["/review 12"]),
        (command("model", "opus"), []),
        (command("clear", ""), []),
        (user("<command-message>ship</command-message>\n<command-name>/ship</command-name>"), ["/ship"]),
    ],
)
def test_a_slash_command_is_read_unless_it_is_a_setting(follow, record, texts):
    assert said(follow("claude", [record])) == texts


ACTION = {"type": "search", "query": "fuse sizes"}
CALL = {"type": "response_item", "payload": {"type": "web_search_call", "status": "completed", "action": ACTION}}
SEARCH = {"type": "WebSearch", "id": "ws", "query": "fuse sizes", "action": ACTION}
ITEM = {"type": "event_msg", "payload": {"type": "item_completed", "item": SEARCH}}


@pytest.mark.parametrize(
    ("mode", "records", "count"),
    [("legacy", [CALL, CALL], 2), ("paginated", [ITEM], 1), ("paginated", [ITEM, CALL, CALL, ITEM], 2)],
)
def test_each_of_codexs_web_searches_is_one_tool_call(follow, mode, records, count):
    events = follow("codex", [{"type": "session_meta", "payload": {"id": "a", "history_mode": mode}}, *records])
    calls = [(event.name, event.arguments) for event in events if isinstance(event, ToolCalled)]
    assert calls == [("web_search", "query: fuse sizes")] * count


def test_a_qwen_branch_holds_only_its_own_rounds(follow):
    copied, own = ({"type": "user", "message": {"parts": [{"text": text}]}} for text in ("copied", "own"))
    assert said(follow("qwen", [copied | {"forkedFrom": {"sessionId": "a"}}, own])) == ["own"]


def test_a_qwen_prompt_is_what_was_typed_without_the_files_that_it_brings(follow):
    def prompt(*texts):
        return {"type": "user", "message": {"parts": [{"text": text} for text in texts]}}

    def slash(text, *, is_sent=True):
        payload = {"phase": "invocation", "rawCommand": text, "sentToModel": is_sent}
        return {"type": "system", "subtype": "slash_command", "systemPayload": payload}

    attaching = prompt("see @a.md", "\n--- Content from referenced files ---", "Its text", "\n--- End of content ---")
    after_a_stopped_command = prompt("own") | {"timestamp": "2026-03-02T09:01:00Z"}
    records = [slash("/ship it"), prompt("Expanded"), slash("/help", is_sent=False), attaching, slash("/lint")]
    assert said(follow("qwen", [*records, after_a_stopped_command])) == ["/ship it", "see @a.md", "/lint", "own"]


@pytest.mark.parametrize(
    ("payload", "typed"),
    [
        ({"prompt": "see @a.md\n--- Content from referenced files ---\nIts text"}, "see @a.md"),
        ({"prompt": "Expanded\n\n/ship it", "submitted_prompt": "/ship it"}, "/ship it"),
        ({"prompt": "A long paste", "submitted_prompt": "[Pasted Content 2000 chars]"}, "A long paste"),
    ],
)
def test_qwens_hook_reports_what_was_typed(payload, typed):
    assert known_agents()["qwen"].translated({"hook_event_name": "UserPromptSubmit", **payload})["prompt"] == typed


@pytest.mark.parametrize(
    ("text", "typed"), [(r'"Never say \"soon\"."', 'Never say "soon".'), ('"This" or "that"', '"This" or "that"')]
)
def test_an_opencode_prompt_loses_the_quotation_marks_that_run_adds(follow, text, typed):
    assert said(follow("opencode", [{"role": "user", "part": {"type": "text", "text": text}}])) == [typed]
    assert known_agents()["opencode"].translated({"prompt": text})["prompt"] == typed


def test_an_opencode_command_is_read_as_it_was_typed(follow):
    parts = [{"type": "text", "text": "Expanded"}, {"type": "subtask", "prompt": "Expanded"}]
    records = [{"role": "user", "command": "/ship it", "part": part} for part in parts]
    assert said(follow("opencode", records)) == ["/ship it", "/ship it"]


def test_a_kimi_fork_holds_only_its_own_rounds_and_commands(tmp_path):
    def typed(text, **origin):
        return {"type": "context.append_message", "message": {"origin": {"kind": "user"} | origin, "content": text}}

    skill = typed("Expanded", kind="skill_activation", trigger="user-slash", skillName="ship", skillArgs="today")
    records = [{"type": "metadata"}, typed("one"), {"type": "forked"}, typed("two"), {"type": "forked"}, typed("own")]
    (file := tmp_path / "s/agents/main/wire.jsonl").parent.mkdir(parents=True)
    file.write_text("".join(stamped([*records, skill])))
    assert said(read_batch(TranscriptPosition(str(file)), known_agents()["kimi"].reader).events) == [
        "own",
        "/ship today",
    ]
