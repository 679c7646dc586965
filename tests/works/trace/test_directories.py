"""Each event is read with the working directory that its transcript records."""

import json

import pytest

from memorytalk.agents import known_agents
from memorytalk.agents.reading.events import Moved, Said
from memorytalk.agents.reading.transcripts import TranscriptPosition, read_batch
from tests.works.trace.test_readers import MAIN, SAMPLES

AT = {"timestamp": "2026-03-02T09:00:00Z", "time": 1_772_442_000_000}


def prompt(agent, directory, text):
    records = {
        "claude": [{"type": "user", "cwd": directory, "message": {"content": text}}],
        "qwen": [{"type": "user", "cwd": directory, "message": {"parts": [{"text": text}]}}],
        "opencode": [{"role": "user", "directory": directory, "part": {"type": "text", "text": text}}],
        "codex": [
            {"type": "turn_context", "payload": {"cwd": directory}},
            {
                "type": "event_msg",
                "payload": {"type": "item_completed", "item": {"type": "UserMessage", "content": text}},
            },
        ],
        "copilot": [
            {"type": "session.context_changed", "data": {"cwd": directory}},
            {"type": "user.message", "data": {"content": text}},
        ],
        "gemini": [
            {"type": "user", "id": "0", "content": f"<session_context>**Workspace Directories:**\n  - {directory}\n"},
            {"type": "user", "id": text, "content": [{"text": text}]},
        ],
        "kimi": [
            {"type": "profile.bind", "environmentDisclosure": {"cwd": directory}},
            {"type": "context.append_message", "message": {"origin": {"kind": "user"}, "content": text}},
        ],
    }
    return [AT | record for record in records[agent]]


@pytest.mark.parametrize("agent", known_agents())
def test_a_directory_is_reported_first_and_then_only_when_it_changes(agent, tmp_path):
    file, events = tmp_path / "t.jsonl", []
    position = TranscriptPosition(str(file))
    for directory, text in [("/shop", "one"), ("/shop", "two"), ("/bank", "three")]:
        for record in prompt(agent, directory, text):
            with file.open("a") as lines:
                print(json.dumps(record), file=lines)
            batch = read_batch(position, known_agents()[agent].reader)
            position, events = batch.position, events + batch.events
    told = [
        each.directory if isinstance(each, Moved) else each.text for each in events if isinstance(each, Moved | Said)
    ]
    assert told == ["/shop", "one", "two", "/bank", "three"]


def test_a_real_transcript_starts_with_its_directory():
    (sample,) = (SAMPLES / "codex").glob(MAIN["codex"])
    events = read_batch(TranscriptPosition(str(sample)), known_agents()["codex"].reader).events
    assert [each for each in events if isinstance(each, Moved)] == [Moved(events[1].at_ns, "/home/alice/shop")]
    assert isinstance(events[0], Moved)
