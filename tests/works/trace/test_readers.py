"""One contract for every agent. Each sample is the same made-up conversation, as the real program recorded it."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorytalk.agents import known_agents
from memorytalk.agents.reading.transcripts import TranscriptPosition, read_batch
from memorytalk.works.trace.store import END_REASON
from tests.works.trace.conftest import follow

SAMPLES = Path(__file__).with_name("samples")
MAIN = {"claude": "*.jsonl", "codex": "*/*/*/*11-51-34*.jsonl", "kimi": "*/agents/main/wire.jsonl"}
RESPONSES = {"claude": 15, "codex": 14, "kimi": 15}
PROMPTS = [
    "Where is the cart total set?",
    "Can we release on Friday?",
    "Add a changelog",
    "Read the missing file",
    "Have a subagent count the modules",
    "Rewrite everything",
    "Trigger an API error",
    "What is left?",
    "Back after a reboot.",
]


@pytest.fixture(params=MAIN)
def agent(request):
    return request.param


@pytest.fixture
def main(agent, bench, place, tmp_path):
    (path,) = shutil.copytree(SAMPLES / agent, tmp_path / agent).glob(MAIN[agent])
    follow(bench, agent, "sample", path, place=place, user="alice", project="shop")
    return path


def test_what_was_said_is_stored_once_and_injected_text_is_not(bench, place, main):
    rounds = bench.conversations.rounds(place.worklet, limit=1000)
    prompts = [round.text for round in rounds if round.role == "human"]
    assert [text[: len(start)] for text, start in zip(prompts, PROMPTS, strict=True)] == PROMPTS
    assert [round.role for round in rounds[:5]] == ["human", "assistant", "tool", "tool", "assistant"]
    assert rounds[2].text == "Bash\ncommand: ls && cat cart.py"
    assert rounds[3].text.endswith("TOTAL = 0")
    assert "team-context" in main.read_text()
    assert not [round for round in rounds if "team-context" in round.text or "Summary:" in round.text]
    assert [round.role for round in rounds if round.subagent][-1] == "assistant"
    assert bench.conversations.last_answer(place.work) == "Welcome back. 欢迎回来。"


def test_spans_nest_and_end_and_tokens_are_counted_once(agent, bench, main, spans):
    bench.conversations.catch_up()
    names = {span.id: span.name for span in spans()}
    assert {(names[span.parent], span.name) for span in spans() if span.parent} == {
        ("work", "worklet"),
        ("worklet", "agent.session"),
        ("agent.session", "agent.turn"),
        ("agent.turn", "agent.tool"),
    }
    assert [span.end_ns is None for span in spans("agent.session")] == [True, False]
    assert all(span.end_ns >= span.start_ns for span in spans("agent.turn") + spans("agent.tool"))
    endings = [span.attributes[END_REASON] for span in spans("agent.turn")]
    assert [reason for reason in endings if reason != "completed"] == ["interrupted", "error"]
    tools = [(span.attributes["gen_ai.tool.name"], span.failed) for span in spans("agent.tool")]
    assert tools[:4] == [("Bash", False), ("mcp__team__recall", False), ("Bash", False), ("Bash", True)]
    for name, each in {"input_tokens": 120, "output_tokens": 20, "cache_read.input_tokens": 40}.items():
        assert sum(span.attributes.get(f"gen_ai.usage.{name}", 0) for span in spans()) == each * RESPONSES[agent]


def test_the_latest_turn_follows_a_growing_transcript(bench, main):
    lines, states = main.read_bytes().splitlines(keepends=True), {}
    main.write_bytes(b"")
    assert bench.conversations.latest_turn("sample") is None
    for line in lines:
        with main.open("ab") as file:
            file.write(line)
        if turn := bench.conversations.latest_turn("sample"):
            states.setdefault(turn.started_ns, set()).add("ended" if turn.ended_ns else "running")
    unfinished = [seen for seen in states.values() if seen != {"running", "ended"}]
    assert len(states) >= len(PROMPTS)
    assert len(unfinished) <= 1  # Claude Code writes nothing for an early interruption.


@settings(max_examples=25)
@given(data=st.data())
def test_a_record_of_an_unexpected_shape_does_not_stop_the_reading(agent, tmp_path, data):
    def spoiled(value):
        if isinstance(value, dict) and value and data.draw(st.integers(0, 5)):
            key = data.draw(st.sampled_from(sorted(value)))
            return value | {key: spoiled(value[key])}
        return data.draw(st.sampled_from([None, 7, 1e400, "text", [], [None], {}]))

    (sample,) = (SAMPLES / agent).glob(MAIN[agent])
    lines = sample.read_bytes().splitlines()
    bad = [json.dumps(spoiled(json.loads(line))).encode() for line in data.draw(st.lists(st.sampled_from(lines)))]
    (path := tmp_path / "spoiled.jsonl").write_bytes(b"\n".join([*bad, *lines, b""]))
    events = read_batch(TranscriptPosition(str(path)), known_agents()[agent].reader).events
    assert "Welcome back. 欢迎回来。" in [getattr(event, "text", None) for event in events]


def test_a_package_adds_an_agent_and_its_reader_through_one_entry_point(tmp_path, monkeypatch):
    (package := tmp_path / "extra-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    entries = ["[memorytalk.agents]", "fork = memorytalk.agents.kimi:Kimi", "broken = absent:Agent"]
    (package / "entry_points.txt").write_text("\n".join(entries))
    monkeypatch.syspath_prepend(tmp_path)
    agents = known_agents.__wrapped__()
    assert {*MAIN, "fork"} <= set(agents) and "broken" not in agents
    (sample,) = (SAMPLES / "kimi").glob(MAIN["kimi"])
    assert read_batch(TranscriptPosition(str(sample)), agents["fork"].reader).events
