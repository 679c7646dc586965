import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memorytalk.errors import PlatformFailure
from tests.support import wait_until
from tests.support.models import model_variables

pytestmark = pytest.mark.installs

ENDLESS_BATCH = ["A long account of the outage. " * 40] * 20_000


def numbers(vector):
    return np.frombuffer(vector, np.float32)


def living_workers():
    """Each one's parent, by process id."""
    rows = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True).splitlines()
    return {int(row.split()[0]): int(row.split()[1]) for row in rows if "embedding.child.serve" in row}


def worker_of(parent):
    return next((pid for pid, its_parent in living_workers().items() if its_parent == parent), None)


def test_the_worker_starts_unasked_and_finds_meaning(embedder):
    wait_until(lambda: embedder.is_awake)
    query = numbers(wait_until(lambda: embedder.query("what happens when a charge fails")))
    texts = ["The office plants are watered on Fridays by whoever is in.", "Declined payments are retried.", "Tabs."]
    assert np.argmax([numbers(vector) @ query for vector in embedder.documents(texts)]) == 1
    assert embedder.is_awake


def test_any_text_gives_a_unit_vector(embedder):
    texts = ["", " \r\n", "\0", "half a pair \ud83d", "缓存 🎉", "word " * 500_000, *map(str, range(600))]
    lengths = [np.linalg.norm(numbers(vector)) for vector in embedder.documents(texts)]
    assert lengths == pytest.approx([1] * len(texts), abs=1e-4)


def test_queries_are_answered_during_a_batch_and_closing_ends_it(embedder):
    with ThreadPoolExecutor() as pool:
        batch = pool.submit(embedder.documents, ENDLESS_BATCH)
        wait_until(lambda: embedder.query("retries"))
        assert not batch.done()
        embedder.close()
        assert isinstance(batch.exception(timeout=10), PlatformFailure)
    assert embedder.query("retries") is None
    assert not worker_of(os.getpid())


def test_a_killed_worker_fails_its_batch_and_the_next_call_starts_another(embedder):
    with ThreadPoolExecutor() as pool:
        batch = pool.submit(embedder.documents, ENDLESS_BATCH)
        wait_until(lambda: embedder.is_awake)
        os.kill(worker_of(os.getpid()), signal.SIGKILL)
        assert isinstance(batch.exception(timeout=10), PlatformFailure)
    assert len(embedder.documents(["retries"])) == 1


def test_a_late_answer_is_dropped_and_never_given_to_another_query(embedder):
    expected = wait_until(lambda: embedder.query("second"))
    worker = worker_of(os.getpid())
    os.kill(worker, signal.SIGSTOP)
    wait_until(lambda: embedder.query("first") is None)
    os.kill(worker, signal.SIGCONT)
    assert wait_until(lambda: embedder.query("second")) == expected


def test_the_first_query_after_a_quiet_hour_gets_the_usual_answer(embedder, monkeypatch):
    usual = wait_until(lambda: embedder.query("retries"))
    worker, clock = worker_of(os.getpid()), time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 3600)
    embedder.maintain()
    assert worker_of(os.getpid()) == worker
    assert embedder.query("retries") == usual


def test_a_query_waits_for_a_worker_that_was_set_to_sleep(make_embedder, monkeypatch):
    embedder = make_embedder(MEMORY_TALK_EMBEDDINGS_IDLE="1")
    embedder.maintain()
    usual = wait_until(lambda: embedder.query("retries"))
    wait_until(lambda: embedder.maintain() or not worker_of(os.getpid()), "the worker to end")
    for limit in ("_LOAD_SECONDS", "_QUERY_SECONDS"):  # However busy this machine is.
        monkeypatch.setattr(f"memorytalk.knowledge.recall.embedding.worker.{limit}", 60)
    assert embedder.query("retries") == usual


def test_an_idle_worker_ends_and_wakes_again(make_embedder):
    embedder = make_embedder(MEMORY_TALK_EMBEDDINGS_IDLE="1")
    embedder.maintain()
    before = embedder.documents(["retries"])
    wait_until(lambda: embedder.maintain() or not worker_of(os.getpid()), "the worker to end")
    assert (embedder.state, embedder.is_awake) == ("ready", False)
    assert embedder.documents(["retries"]) == before


def test_the_server_loads_no_model_library_and_its_worker_dies_with_it():
    code = """if True:
        import sys
        from memorytalk.knowledge.recall.embedding import Embedder
        from memorytalk.base.settings import Settings
        embedder = Embedder(Settings())
        embedder.maintain()
        embedder.documents(["retries"])
        print(*sys.modules, flush=True)
        input()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], env=model_variables(), **pipes) as server:
        loaded = set(server.stdout.readline().split())
        worker = worker_of(server.pid)
        server.kill()
    assert worker
    assert not loaded & {"huggingface_hub", "numpy", "onnx", "onnxruntime", "tokenizers"}
    wait_until(lambda: worker not in living_workers(), "the worker to die")
