from pathlib import Path

import pytest

from memorytalk.base import limits
from memorytalk.errors import Invalid, MemoryTalkError
from tests.support import git, join_all, wait_until


@pytest.mark.parametrize(
    ("uri", "options"),
    [
        ("claude:///no/such/place", {}),
        ("codex://~", {}),
        ("https://example.com", {}),
        ("claude://~", {"worktree": True}),
        ("claude://~", {"after": ["work_unknown"]}),
        ("claude://~", {"prompt": "\x1b[201~"}),
        ("claude://~", {"prompt": "x" * limits.INPUT_BYTES}),
    ],
)
def test_a_refused_spawn_creates_nothing(bench, alice, work, uri, options):
    with pytest.raises(MemoryTalkError):
        bench.spawner.spawn(work, uri, "Fix the tests", **options, by=alice)
    assert bench.works.generations(work) == [[work]]
    assert bench.inbox.count_unread(work) == 0


def test_a_child_starts_once_when_what_it_waits_on_is_done_even_across_a_restart(instance, shop):
    with instance.workbench() as bench:
        owner = bench.accounts.owner(None)
        parent, first = (bench.works.create(goal, by=owner).id for goal in ("Ship", "Build"))
        child = bench.spawner.spawn(parent, f"claude://{shop}", "Test", after=[first], by=owner)
        join_all(bench.spawner.start_ready())
        assert (child.worklet, bench.worklets.all(child.id)) == (None, [])
        bench.works.update(first, outcome="done", by=owner)

    api = instance.start().client()
    [worklet] = api.worklets.wait(child.id, seconds=30).worklets
    prompt, answer = api.worklets.rounds(child.id, worklet.id)
    assert "`finish`" in prompt.text
    assert answer.text == "Answer to: Test"


@pytest.mark.slow
def test_a_child_is_briefed_waited_for_and_read_and_its_last_answer_reaches_the_manager(server, shop):
    api = server.client()
    parent = api.works.create("Ship").id
    api.metas.write("card", "shop/flaky tests", body="The flaky tests share a port.")
    child = server.json("work", "spawn", parent, f"claude://{shop}", "--goal", "Fix the flaky tests")["id"]

    assert server.json("work", "wait", child, "--timeout", 30)["state"] == "idle"
    assert "Answer to: Fix the flaky tests" in server.cli("work", "rounds", child)
    assert "shop/flaky tests" in server.cli("work", "receipts", child)
    api.works.update(child, outcome="done")
    assert "Answer to: Fix the flaky tests" in api.works.inbox(parent)[-1].subject


@pytest.mark.slow
def test_a_wait_that_runs_out_exits_with_1(server, shop):
    api = server.client()
    work = api.works.create("Ship").id
    worklet = api.worklets.attach(work, f"claude://{shop}")
    assert api.worklets.send(work, worklet.id, "Never stop").confirmed

    result = server.run("work", "wait", work, "--timeout", 0.2)
    assert result.returncode == 1
    assert "Still busy after 0.2 seconds" in result.stderr


@pytest.mark.slow
def test_resuming_brings_back_a_worktree_that_was_tidied_and_the_conversation(server, shop):
    api = server.client()
    work = api.works.create("Ship").id
    worklet = server.json("work", "attach", work, f"claude://{shop}", "--worktree", "--prompt", "One")
    worktree = Path(worklet["cwd"])
    assert api.worklets.wait(work, seconds=30).state == "idle"
    api.works.update(work, outcome="done")
    wait_until(lambda: not worktree.exists(), "the worktree to be tidied")

    api.works.update(work, status="running")
    assert api.worklets.resume(work, "w1").cwd == str(worktree)
    assert git(worktree, "branch", "--show-current") == f"memory.talk/{work}"
    assert api.worklets.send(work, "w1", "Two").confirmed
    [transcript] = (server.root / ".claude").glob("*.jsonl")
    assert all(f'"{prompt}"' in transcript.read_text() for prompt in ("One", "Two"))


def test_empty_text_is_refused_for_an_agent_and_is_a_bare_enter_in_a_shell(server, shop):
    api = server.client()
    work = api.works.create("Ship").id
    agent, shell = (api.worklets.attach(work, f"{scheme}://{shop}").id for scheme in ("claude", "bash"))
    with pytest.raises(Invalid, match="no text"):
        api.worklets.send(work, agent, "")
    assert api.worklets.send(work, shell, "").input_id


def test_a_waiting_child_keeps_no_secret_in_the_database_and_is_not_waited_for_in_vain(bench, alice, work, instance):
    first, prompt = bench.works.create("Build", by=alice).id, "Use ghp_" + "a1B2" * 9
    child = bench.spawner.spawn(work, "cat://", "Test", prompt=prompt, after=[first], by=alice).id
    assert not [file for file in instance.home.glob("works.db*") if prompt.encode() in file.read_bytes()]
    bench.works.update(first, outcome="dropped", by=alice)
    with pytest.raises(MemoryTalkError, match=f"waits on {first}, which was dropped"):
        bench.spawner.is_pending(child)
    bench.dependencies.replace(child, [])
    join_all(bench.spawner.start_ready())
    assert bench.worklets.first_prompt(bench.worklets.record(child, "w1")) == prompt


def test_a_child_whose_start_fails_is_dropped(make_instance):
    with make_instance(MEMORY_TALK_TMUX_SOCKET="/dev/null/tmux.sock").workbench() as bench:
        owner = bench.accounts.owner(None)
        parent = bench.works.create("Ship", by=owner).id
        with pytest.raises(MemoryTalkError):
            bench.spawner.spawn(parent, "cat://", "Test", by=owner)
        [child] = bench.works.generations(parent)[1]
        assert bench.works.get(child).outcome == "dropped"
