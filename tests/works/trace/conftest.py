import json
import time
from datetime import UTC, datetime

import pytest

from memorytalk.base.stays import HookLocation, Stay
from memorytalk.works.trace.store import Place


@pytest.fixture
def work(bench, alice):
    return bench.works.create("Ship the release", by=alice).id


@pytest.fixture
def place(bench, alice, work):
    """A worklet that runs nothing, for a conversation to belong to."""
    return Place(work, bench.worklets.open(work, "https://example.invalid", by=alice).id)


@pytest.fixture
def spans(bench, work):
    """The spans of `work`, or those of one name, oldest first."""

    def spans(name=None):
        found = bench.trace.read([work], worklet=None, after=0, limit=10_000)[0]
        return sorted((span for span in found if name in (None, span.name)), key=lambda span: span.start_ns)

    return spans


@pytest.fixture
def texts(bench, place):
    def texts():
        read_transcripts(bench)
        return [round.text for round in bench.conversations.rounds(place.worklet, limit=10_000)]

    return texts


def follow(bench, agent, conversation, path, *, place, user, project):
    """Do what a hook does when the conversation has been in this place from its start."""
    stay = Stay(user=user, project=project, **vars(place) if place else {})
    bench.conversations.follow(
        agent, conversation, path, HookLocation(stay=stay, at_ns=time.time_ns(), has_own_worklet=True)
    )


def read_transcripts(bench):
    """However long they are, as a server does in the background."""
    unread = None
    while unread != (unread := bench.conversations.unread_bytes()):
        bench.conversations.read_backlog()
        bench.conversations.catch_up()


class Transcript:
    """A conversation in Claude Code's format, written a line at a time."""

    def __init__(self, path):
        self.path = path

    def follow(self, bench, place):
        follow(bench, "claude", self.path.stem, self.path, place=place, user="alice", project="shop")
        return self

    def line(self, kind, message, **more):
        now = datetime.fromtimestamp(time.time(), UTC).isoformat()
        record = {"type": kind, "timestamp": now, "message": message, **more}
        return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)

    def ask(self, text):
        self.append(self.line("user", {"content": text}, origin={"kind": "human"}))

    def answer(self, text):
        self.append(self.line("assistant", {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}))

    def call(self, **arguments):
        block = {"type": "tool_use", "id": "call", "name": "Bash", "input": arguments}
        self.append(self.line("assistant", {"content": [block]}))

    def result(self, text):
        self.append(self.line("user", {"content": [{"type": "tool_result", "tool_use_id": "call", "content": text}]}))


@pytest.fixture
def transcript(tmp_path):
    return lambda conversation: Transcript(tmp_path / f"{conversation}.jsonl")


@pytest.fixture
def chat(bench, place, transcript):
    """Followed before its file exists."""
    return transcript("chat").follow(bench, place)
