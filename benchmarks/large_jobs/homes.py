"""Homes of made-up cards, and watching a job's memory."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from benchmarks.servers import Server, megabytes_of


class Prose:
    """Made-up English and Chinese whose word frequencies follow Zipf's law, as real text's do."""

    WORDS = 20_000

    def __init__(self, seed: int) -> None:
        letters = random.Random(0)
        self._english = [
            "".join(letters.choices("abcdefghilmnoprstu", k=letters.randint(4, 9))) for _ in range(self.WORDS)
        ]
        self._chinese = ["".join(chr(0x4E00 + letters.randrange(3000)) for _ in range(2)) for _ in range(self.WORDS)]
        # From rank 50: the commonest words of a real language are stop words, which queries drop.
        self._weights = list(accumulate(1 / rank for rank in range(50, self.WORDS + 50)))
        self._random = random.Random(seed)

    def __call__(self, words: int) -> str:
        joint, vocabulary = self._random.choice([(" ", self._english), ("", self._chinese)])
        return joint.join(self._random.choices(vocabulary, cum_weights=self._weights, k=words))


@contextmanager
def serving(cards: int) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server, prose = Server(Path(folder)), Prose(seed=1)
        server.fill([prose(60) for _ in range(cards)])
        server.client.connection.timeout = 3600
        with server.running():
            server.settle()
            yield server


def watch(pid: int, job: Callable[[], object], idle_megabytes: float) -> tuple[str, str]:
    """Run a job, and return its time and how far a process's memory, with its children's, rose above idle."""
    began, peak = time.perf_counter(), 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job)
        while wait([running], timeout=0.05).not_done:
            peak = max(peak, megabytes_of(pid))
        running.result()
    return f"{time.perf_counter() - began:.0f} s", f"{peak - idle_megabytes:.0f} MB"
