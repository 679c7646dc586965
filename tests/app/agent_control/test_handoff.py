from pathlib import Path

import pytest

from memorytalk.errors import BadUri
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.works.trace.store import Place
from tests.works.trace.conftest import Transcript, read_transcripts


@pytest.mark.slow
def test_the_next_agent_starts_where_the_last_was_with_its_rounds_and_diff(server, shop):
    api = server.client()
    work = api.works.create("Ship the release").id
    old = api.worklets.attach(work, f"claude://{shop}", prompt="Bump the version")
    api.worklets.wait(work, seconds=30)
    (shop / "VERSION").write_text("2\n")

    assert f"{old.id} is left as it is" in server.cli("work", "handoff", work, "claude://")
    first, second = api.worklets.wait(work, seconds=30).worklets
    assert first.alive and second.cwd == old.cwd
    prompt = api.worklets.rounds(work, second.id)[0]
    assert prompt.automatic
    assert all(part in prompt.text for part in ("> Ship the release", "human:\n> Bump the version", "?? VERSION"))


def test_a_long_run_of_tool_calls_does_not_hide_what_was_said(bench, alice, work, shop, tmp_path):
    old = bench.worklets.open(work, f"claude://{shop}", by=alice)
    chat = Transcript(tmp_path / "chat.jsonl").follow(bench, Place(work, old.id))
    chat.ask("Bump the version")
    calls = [{"type": "tool_use", "id": f"call{number}", "name": "Read", "input": {}} for number in range(250)]
    chat.append(chat.line("assistant", {"content": calls}))
    read_transcripts(bench)

    new = bench.handoffs.hand_off(work, "claude://", by=alice).worklet
    assert "human:\n> Bump the version" in bench.worklets.first_prompt(bench.worklets.record(work, new.id))


def test_a_worktrees_patch_and_the_notes_are_masked_and_kept_small(bench, alice, work, shop):
    old = bench.worklets.open(work, f"claude://{shop}", worktree=True, by=alice)
    secret = "ghp_" + "a1B2" * 9
    Path(old.cwd, "deploy.sh").write_text(f"echo {secret} \x1b[201~\r\n" + "echo more\n" * 20_000)
    bench.memories.add(Draft(content="Next: tag it", work=work, is_note=True), by=alice)

    new = bench.handoffs.hand_off(work, "claude://", by=alice).worklet
    prompt = bench.worklets.first_prompt(bench.worklets.record(work, new.id))
    assert new.cwd == old.cwd
    assert "Next: tag it" in prompt and "+echo [masked]" in prompt
    assert secret not in prompt and len(prompt) < 8000


@pytest.mark.parametrize("uri", ["bash://", "https://example.com", "claude:///no/such/place", "codex"])
def test_a_refused_handoff_opens_nothing(bench, alice, work, uri):
    with pytest.raises(BadUri):
        bench.handoffs.hand_off(work, uri, by=alice)
    assert bench.worklets.all(work) == []
