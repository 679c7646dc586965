"""Bulk work pauses for requests, but never for one that is waiting for it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from memorytalk.base import priority
from memorytalk.base.clock import timestamp
from memorytalk.base.priority import BulkLock, answering, give_way, in_bulk
from memorytalk.base.stays import Stay
from memorytalk.knowledge.metas.guard import PendingCommit
from memorytalk.knowledge.metas.messages import CommitMessage
from tests.knowledge.metas.desk import Desk
from tests.support import wait_until


@pytest.fixture
def pool(monkeypatch):
    """Threads for bulk work. A head start does not run out by itself here."""
    monkeypatch.setattr(priority, "HEAD_START_SECONDS", 600)
    with ThreadPoolExecutor() as pool:
        yield pool


@pytest.fixture
def paused(monkeypatch):
    """Call it within a request. It returns a function that waits until bulk work has paused for that request."""

    def paused():
        done, waits = priority._current.get().done, []
        wait = done.wait
        monkeypatch.setattr(done, "wait", lambda seconds: waits.append(seconds) or wait(seconds))
        return lambda: wait_until(lambda: waits, "bulk work to pause")

    return paused


def test_only_bulk_work_waits_for_a_request(pool, paused):
    with answering():
        until_paused = paused()
        pool.submit(give_way).result(timeout=30)
        bulk = pool.submit(in_bulk()(give_way))
        until_paused()
        assert not bulk.done()
    bulk.result(timeout=30)


def test_a_slow_request_loses_its_head_start():
    with ThreadPoolExecutor() as pool, answering():
        assert pool.submit(in_bulk()(give_way)).exception(timeout=30) is None


def test_a_request_that_needs_the_lock_of_paused_work_lets_it_finish(pool, paused):
    lock, order = BulkLock(), []

    def work():
        with lock, in_bulk():
            give_way()
            order.append("bulk")

    with answering():
        until_paused = paused()
        pool.submit(work)
        until_paused()
        with lock:
            order.append("request")
    assert order == ["bulk", "request"]


def test_a_commit_is_flushed_after_the_requests_in_progress(bench, alice, pool, paused):
    repository = bench.metas.repository
    before, draft = (
        repository.head.commit,
        PendingCommit(CommitMessage("origin", "write notes.md"), {"notes.md": b"Hello"}),
    )
    with answering():
        until_paused = paused()
        commit = pool.submit(repository.commit, [draft], by=alice, layers=["origin"])
        until_paused()
        assert repository.head.commit == before
    assert commit.result(timeout=30) and repository.head.commit != before


def test_an_import_waits_for_the_requests_in_progress(bench, pool, paused, tmp_path):
    line = {"type": "user", "timestamp": timestamp(), "message": {"role": "user", "content": "Hello"}}
    (transcript := tmp_path / "past.jsonl").write_text(f"{json.dumps(line)}\n")
    with answering():
        until_paused = paused()
        adopted = pool.submit(bench.conversations.adopt, "claude", "past", transcript, Stay(user="alice"))
        until_paused()
        assert bench.conversations.stored.count("past") == 0
    assert adopted.result(timeout=30) == (0, 1)


def test_learning_waits_for_the_requests_in_progress(bench, pool, paused):
    Desk(bench).origin("notes.md", b"# Refunds\n\nThey are retried twice.")
    with answering():
        until_paused = paused()
        learning = pool.submit(in_bulk()(bench.learner.follow_origin))
        until_paused()
        assert not learning.done()
    learning.result(timeout=30)


def test_a_request_may_write_to_a_store_in_which_bulk_work_has_paused(bench, pool, paused):
    def work():
        with bench.trace.recording(), in_bulk():
            give_way()

    with answering():
        until_paused = paused()
        bulk = pool.submit(work)
        until_paused()
        with bench.trace.recording():
            assert bulk.exception(timeout=30) is None
