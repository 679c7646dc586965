"""Filled homes, their servers, and timing."""

import compileall
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import pygit2

import memorytalk
from memorytalk import Client
from memorytalk.metas.store import Write
from memorytalk.settings import Settings
from memorytalk.workbench import Workbench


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


def card_path(number: int, *, flat: bool = False) -> str:
    return f"cards/card {number}" if flat else f"area {number % 20}/topic {number // 20 % 25}/card {number}"


@dataclass(frozen=True)
class Server:
    environment: Mapping[str, str]
    client: Client

    def cli(self, *arguments: str) -> None:
        command = [sys.executable, "-m", "memorytalk", *arguments]
        subprocess.run(command, env=self.environment, check=True, stdout=subprocess.DEVNULL)

    def settle(self) -> None:
        self.client.search("anything")  # Waits for the index.
        time.sleep(12)  # Background work ends, and caches are dropped.

    def resident_megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.client.info().pid)])) / 1024


@contextmanager
def serving(cards: int, *, flat: bool = False, **variables: str) -> Iterator[Server]:
    """A real server on a throwaway home, in which each card has its own commit."""
    compileall.compile_dir(Path(memorytalk.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "MEMORY_TALK_HOME": str(home),
            "MEMORY_TALK_EMBEDDINGS": "off",
            **variables,
        }
        settings = Settings(environment)
        _fill(settings, cards, flat)
        server = Server(environment, Client(home=home))
        server.cli("server", "start", "--port", "0")
        try:
            server.settle()
            yield server
        finally:
            server.cli("server", "stop")
            subprocess.run(["tmux", "-S", settings.tmux_socket, "kill-server"], capture_output=True, check=False)


def _fill(settings: Settings, cards: int, flat: bool) -> None:
    prose = Prose(seed=1)
    with settings.home.locked(), Workbench(settings, "") as bench:
        pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, False)  # Only here: the server flushes as always.
        for number in range(cards):
            address = bench.metas.address("card", card_path(number, flat=flat))
            bench.metas.write(address, Write(body=prose(60)), create=True, by=bench.accounts.owner(None))
        bench.routing.catch_up()
        bench.metas.repository.repack()


def medians(jobs: Mapping[str, Callable[[int], object]], repeats: int) -> dict[str, float]:
    """In milliseconds. The jobs take turns, so that a noisy moment falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for turn in range(repeats):
        for name, job in jobs.items():
            began = time.perf_counter()
            job(turn)
            times[name].append((time.perf_counter() - began) * 1000)
    return {name: statistics.median(taken) for name, taken in times.items()}
