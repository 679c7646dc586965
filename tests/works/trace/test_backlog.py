"""Nobody waits for someone else's long transcript."""

import pytest

from tests.works.trace.conftest import read_transcripts


@pytest.fixture
def flood(chat):
    for number in range(150):
        chat.ask(f"Zeppelin number {number}. " + "And so on. " * 200)


def test_a_request_leaves_a_long_transcript_to_the_background(bench, flood):
    woken = []
    with bench.conversations.fell_behind.connected(lambda: woken.append(True)):
        bench.conversations.catch_up()
    assert woken and bench.conversations.stored.count("chat") == 0

    read_transcripts(bench)
    assert bench.conversations.stored.count("chat") == 150


def test_a_search_waits_for_its_users_own_rounds_alone_and_says_so(bench, alice, flood):
    read_transcripts(bench)

    others = bench.search("zeppelin", limit=5, by=bench.accounts.owner(None))
    assert (others.hits, others.rounds_pending) == ([], True)
    own = bench.search("zeppelin", limit=5, by=alice)
    assert (len(own.hits), own.rounds_pending) == (5, False)
