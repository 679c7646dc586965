"""Each agent's real hooks and transcript, replayed in the order in which they came. No agent has to be installed."""

import json
from pathlib import Path

import pytest

from memorytalk.agents import known_agents
from memorytalk.knowledge.metas.store import Write
from tests.replay.session import ANSWER, CARD, COMMAND, HOME, PROMPT, RECORDINGS
from tests.support import make_repository
from tests.support.notices import split_output
from tests.works.trace.conftest import read_transcripts


def replay(bench, agent, home, by):
    """Return all that the hooks told the model."""
    recording = (RECORDINGS / f"{agent}.jsonl").read_text().replace(HOME, str(home))
    start, *steps = map(json.loads, recording.splitlines())
    transcript, told = Path(start["transcript"]), ""
    transcript.parent.mkdir(parents=True)
    for step in steps:
        if "hook" in step:
            told += split_output(bench.hooks.handle(agent, step["hook"], by=by))[1]
        else:
            with transcript.open("a") as file:
                print(json.dumps(step["line"]), file=file)
    read_transcripts(bench)
    bench.capture.take_notes()
    return told


@pytest.fixture(autouse=True)
def recordings_count_as_live(monkeypatch):
    """Capture takes a round that is over a day old for imported history, and the recordings are older than that."""
    monkeypatch.setattr("memorytalk.knowledge.capture.speech._HISTORY_SECONDS", 50 * 365 * 86_400)


@pytest.mark.parametrize("agent", list(known_agents()))
def test_the_agent_is_told_a_card_once_and_its_conversation_and_instruction_are_stored(bench, alice, instance, agent):
    make_repository(instance.root / "shop")
    card = Write(body=CARD, fields={"pinned": True})
    bench.metas.write(bench.metas.address("card", "shop/payment retries"), card, create=True, by=alice)

    assert replay(bench, agent, instance.root, alice).count(CARD) == 1

    [conversation] = bench.own_conversations.latest(by=alice)
    assert (conversation.agent, conversation.projects, conversation.turns) == (agent, ["shop"], 1)
    asked, called, result, answered = bench.own_conversations.rounds(conversation.id, limit=10, by=alice)
    assert (asked.role, asked.text.strip()) == ("human", PROMPT)
    assert called.role == "tool" and COMMAND in called.text
    assert result.role == "tool" and "zeppelin" in result.text
    assert (answered.role, answered.text.strip()) == ("assistant", ANSWER)
    assert bench.conversations.unknown_records() == {}
    instructions = [memory for memory in bench.memories.page(limit=10, by=alice).memories if not memory.is_note]
    assert [(each.content, each.standing) for each in instructions] == [("refunds need a receipt.", "instructed")]
