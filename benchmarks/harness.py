"""Filled homes, their servers, and timing."""

import compileall
import os
import platform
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
from memorytalk.app.wiring import Workbench
from memorytalk.base.settings import Settings
from memorytalk.knowledge.metas.repository import STACK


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


def card_texts(cards: int) -> list[str]:
    prose = Prose(seed=1)
    return [prose(60) for _ in range(cards)]


def commit_cards(repository: Path, cards: int, *, flat: bool = False, loose: bool = False) -> None:
    """The commits that writing each card would make, but by `git fast-import`. `loose` leaves them unpacked.

    A flat folder is filled in 500 commits, since each one has to hash the whole folder.
    """
    texts, began = card_texts(cards), int(time.time()) - cards
    step = max(cards // 500, 1) if flat else 1
    git = ["git", "-C", str(repository), "-c", f"fastimport.unpackLimit={10**9 if loose else 0}"]
    with subprocess.Popen([*git, "fast-import", "--quiet", "--depth=10"], stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        for first in range(0, cards, step):
            head = (
                f"author admin <admin@memory.talk> {began + first} +0000\n"
                f"committer memory.talk <memory.talk@localhost> {began + first} +0000\n"
                f"data <<END\n[card] write {card_path(first, flat=flat)}\nEND\n"
            )
            files = "".join(
                f"M 644 inline {card_path(number, flat=flat)}.card/readme.md\ndata <<END\n{text}\nEND\n"
                for number, text in enumerate(texts[first : first + step], first)
            )
            for branch, mark, merge in (("layer/card", "mark :1\n", ""), ("stack", "", "merge :1\n")):
                start = "" if first else f"from refs/heads/{branch}^0\n"
                importer.stdin.write(f"commit refs/heads/{branch}\n{mark}{head}{start}{merge}{files}".encode())
    assert importer.returncode == 0


@dataclass(frozen=True)
class Server:
    environment: Mapping[str, str]
    client: Client

    def cli(self, *arguments: str) -> str:
        return subprocess.check_output(
            [sys.executable, "-m", "memorytalk", *arguments], env=self.environment, text=True
        )

    def start(self) -> None:
        self.cli("server", "start", "--port", "0")
        self.client.search("anything")  # Waits for the index.

    def settle(self) -> None:
        self.client.search("anything")
        time.sleep(12)  # Background work ends, and caches are dropped.

    def resident_megabytes(self) -> float:
        """Without its children: a repack or a terminal's client comes and goes."""
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.client.info().pid)])) / 1024


@contextmanager
def serving(
    cards: int, *, flat: bool = False, loose: bool = False, settled: bool = True, **variables: str
) -> Iterator[Server]:
    """A real server on a throwaway home. With `loose`, it is our own repacking that packs the cards."""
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
        _fill(settings, cards, flat, loose)
        server = Server(environment, Client(home=home))
        try:
            server.start()
            if settled:
                server.settle()
            yield server
        finally:
            server.cli("server", "stop")
            subprocess.run(["tmux", "-S", settings.tmux_socket, "kill-server"], capture_output=True, check=False)


def _fill(settings: Settings, cards: int, flat: bool, loose: bool) -> None:
    """The cards reach no inbox. The server indexes them when it starts."""
    with settings.home.locked(), Workbench(settings, "") as bench, bench.routing.muted():
        repository = bench.metas.repository
        commit_cards(repository.folder, cards, flat=flat, loose=loose)
        repository.repack()
        repository.head = repository.snapshot(repository.git.references[STACK].peel(pygit2.Commit).id)


def family_megabytes(root: int) -> float:
    """Of a process and all that it has started."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    processes = [tuple(map(int, line.split())) for line in listing.splitlines()]
    family = [root]
    for member in family:
        family += [pid for pid, parent, _ in processes if parent == member]
    return sum(size for pid, _, size in processes if pid in family) / 1024


def medians(jobs: Mapping[str, Callable[[int], object]], repeats: int) -> dict[str, float]:
    """In milliseconds. The jobs take turns, so that a noisy moment falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for turn in range(repeats):
        for name, job in jobs.items():
            began = time.perf_counter()
            job(turn)
            times[name].append((time.perf_counter() - began) * 1000)
    return {name: statistics.median(taken) for name, taken in times.items()}


def verdict(reached: bool) -> str:
    return "reached" if reached else "missed"


def machine() -> str:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return f"{os.cpu_count()} cores, {system}, load {os.getloadavg()[0]:.1f}"
