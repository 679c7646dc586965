"""Each agent's own editing tools count as edits. Its recorded shell call is replayed as a call of each tool."""

import json
import re
from importlib.resources import files

import pytest

from memorytalk.agents import known_agents
from memorytalk.agents.tool_calls import RENAMED_EDITORS
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.works.trace.store import Place
from tests.replay.session import COMMAND, HOME, RECORDINGS
from tests.works.trace.conftest import follow, read_transcripts

FILE = "/srv/shop/src/pay.py"
CHANGE, CREATION = {"old_string": "once", "new_string": "twice"}, {"content": "retry()\n"}
# These are the names and arguments with which tests/agents/test_origins.py makes the real agents edit.
EDITS = {
    "claude": {"Edit": {"file_path": FILE, **CHANGE}, "Write": {"file_path": FILE, **CREATION}},
    "codex": {"apply_patch": {FILE: {"type": "add", **CREATION}}},
    "copilot": {"edit": {"path": FILE, "old_str": "a", "new_str": "b"}, "create": {"path": FILE, "file_text": "a"}},
    "gemini": {"replace": {"file_path": FILE, **CHANGE}, "write_file": {"file_path": FILE, **CREATION}},
    "kimi": {"Edit": {"path": FILE, **CHANGE}, "Write": {"path": FILE, **CREATION}},
    "opencode": {
        "edit": {"filePath": FILE, "oldString": "a", "newString": "b"},
        "write": {"filePath": FILE, **CREATION},
    },
    "qwen": {"edit": {"file_path": FILE, **CHANGE}, "write_file": {"file_path": FILE, **CREATION}},
}


def as_edit(record, tool, arguments):
    """Return a JSON object of a transcript, turned into the edit if it is the recorded shell call."""
    if record.get("type") == "CommandExecution":  # Codex reports what its tools did, and not their arguments.
        return {"type": "FileChange", "id": record["id"], "changes": arguments, "status": "completed"}
    for key in ("input", "args", "arguments"):
        if isinstance(record.get(key), dict) and record[key].get("command") == COMMAND:
            record = record | {key: arguments} | {name: tool for name in ("name", "toolName") if name in record}
    return record | {"tool": tool} if record.get("tool") == "bash" else record


@pytest.mark.parametrize(("agent", "tool"), [(agent, tool) for agent in known_agents() for tool in EDITS[agent]])
def test_a_working_note_names_the_edited_file(bench, alice, tmp_path, agent, tool):
    recording = (RECORDINGS / f"{agent}.jsonl").read_text().replace(HOME, str(tmp_path))
    decoder = json.JSONDecoder(object_hook=lambda record: as_edit(record, tool, EDITS[agent][tool]))
    steps = map(decoder.decode, recording.splitlines())
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text("".join(f"{json.dumps(step['line'])}\n" for step in steps if "line" in step))

    work = bench.works.create("Retry payments", by=alice).id
    follow(bench, agent, "one", transcript, place=Place(work), user="alice", project="shop")
    read_transcripts(bench)
    bench.capture.take_notes()

    [note] = bench.memories.page(Filter(is_note=True), limit=10, by=alice).memories
    assert "Files: shop/src/pay.py" in note.content.splitlines()


def test_opencodes_plugin_waits_before_the_same_tools():
    plugin = files("memorytalk.agents.opencode").joinpath("plugin.js").read_text()
    [tools] = re.findall(r"EDITING = /\^\((.*)\)\$/", plugin)
    assert set(tools.split("|")) == {*RENAMED_EDITORS["opencode"], "apply_patch"}
