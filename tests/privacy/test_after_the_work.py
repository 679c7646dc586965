"""What is said once a worklet has ended is its speaker's own."""

import os
import signal

import pytest

from memorytalk.knowledge.memories.filters import Filter
from memorytalk.works.trace.store import Place
from tests.support import has_ended, wait_until
from tests.works.trace.conftest import Transcript


@pytest.fixture
def chat(tmp_path):
    return Transcript(tmp_path / "chat.jsonl")


def start(bench, chat):
    alice = bench.accounts.owner(bench.accounts.add("alice", by=bench.accounts.owner(None)).name)
    work = bench.works.create("Ship the release", by=alice).id
    place = Place(work, bench.worklets.open(work, "bash://", by=alice).id)
    chat.follow(bench, place).ask("Paint the zeppelin")
    chat.answer("Painted.")
    return alice, place


def assert_only_she_finds_the_rest(bench, alice, place):
    bench.conversations.catch_up("chat")
    bench.capture.take_notes()

    def found(by):
        return {hit.snippet for hit in bench.search("zeppelin", limit=10, by=by).hits if hit.kind == "round"}

    assert found(alice) == {"Paint the zeppelin", "Sell the zeppelin in secret"}
    assert found(bench.accounts.owner(None)) == {"Paint the zeppelin"}
    notes = bench.memories.page(Filter(work=place.work), limit=10, by=alice).memories
    assert not any("secret" in note.content for note in notes)


@pytest.mark.parametrize("ending", ["archived", "closed"])
def test_a_conversation_that_is_resumed_elsewhere_has_left_its_work(bench, chat, ending):
    alice, place = start(bench, chat)
    if ending == "archived":
        bench.work_actions.update(place.work, status="archived", by=alice)
    else:
        bench.worklets.close(place.work, place.worklet, by=alice)
    chat.ask("Sell the zeppelin in secret")
    chat.answer("Sold in secret.")
    assert_only_she_finds_the_rest(bench, alice, place)


def test_so_has_one_whose_worklet_ended_while_the_server_was_down(instance, chat):
    with instance.workbench() as bench:
        alice, place = start(bench, chat)
    shell = instance.tmux("list-panes", "-a", "-F", "#{pane_pid}").strip()
    os.kill(int(shell), signal.SIGKILL)
    wait_until(lambda: has_ended(shell), "the shell to end")
    later = {"timestamp": "2100-01-01T00:00:00Z", "origin": {"kind": "human"}}
    chat.append(chat.line("user", {"content": "Sell the zeppelin in secret"}, **later))
    with instance.workbench() as bench:
        assert_only_she_finds_the_rest(bench, alice, place)
