import itertools

import pytest

from memorytalk.knowledge.memories.filters import Filter
from memorytalk.works.trace.store import Place
from tests.llm.conftest import endpoint  # noqa: F401
from tests.works.trace.conftest import Transcript, read_transcripts


@pytest.fixture
def work(bench, alice):
    return bench.works.create("Ship the release", by=alice).id


@pytest.fixture
def start_chat(bench, work, tmp_path):
    numbers = itertools.count()

    def start(in_work=True):
        return Transcript(tmp_path / f"chat{next(numbers)}.jsonl").follow(bench, Place(work) if in_work else None)

    return start


@pytest.fixture
def chat(start_chat):
    return start_chat()


@pytest.fixture
def captured(bench, alice):
    """Runs capture, and gives the memories or the notes, oldest first."""

    def captured(notes=False):
        read_transcripts(bench)
        bench.capture.take_notes()
        bench.capture.extract()
        return bench.memories.page(Filter(is_note=notes), order="created_at_asc", limit=100, by=alice).memories

    return captured
