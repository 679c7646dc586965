"""Our server beside that of PyPI's `memorytalk` 5.2.0, another project: the same cards and requests, in turns."""

import argparse
import json
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import pygit2

from benchmarks.harness import Prose, card_path, card_texts, commit_cards, machine, serving, verdict
from memorytalk.knowledge.metas.layers import render_config
from memorytalk.knowledge.metas.repository import Repository
from memorytalk.knowledge.metas.snapshot import edit_tree

# Writing comes last, so that both have the same cards until then.
TIMES_FASTER = {
    "read": 4,
    "search": 100,
    "history": 80,
    "tree, the top": 40,
    "tree, one topic": 40,
    "CLI `work list`": 1.5,
    "write": 40,
}
_TURN_SECONDS = 0.25
_MODEL = "Xenova/all-MiniLM-L6-v2"
_GOAL = "Measure both servers"

Job = Callable[[int], object]


@dataclass
class Contender:
    url: str
    token: str
    program: Path
    environment: Mapping[str, str]
    repository: Path

    def __post_init__(self) -> None:
        self._http = HTTPConnection(urlsplit(self.url).netloc)

    def call(self, route: str, **body: object) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        self._http.request(
            "POST" if body else "GET", f"/api{route}", json.dumps(body).encode() if body else None, headers
        )
        reply = self._http.getresponse()
        answer = reply.read()
        assert reply.status < 300, answer
        return json.loads(answer)["data"]

    def reconnect(self) -> None:
        """Both servers close a connection that has been idle for five seconds."""
        self._http.close()
        self._http.connect()

    def jobs(self, texts: list[str]) -> dict[str, Job]:
        """Each checks its reply, so that an error or an empty result cannot count as fast."""
        prose, pick = Prose(seed=2), partial(random.Random(3).randrange, len(texts))

        def write(turn: int) -> None:
            files = {"readme.md": prose(60) + "\n"}
            assert self.call(f"/metas/card/{quote(card_path(len(texts) + turn))}", files=files)["files"] == files

        def read(_: int) -> None:
            number = pick()
            assert self.call(f"/metas/card/{quote(card_path(number))}")["files"]["readme.md"].strip() == texts[number]

        def search(_: int) -> None:
            """For three words of a card, in their order, since the peer looks for a query as it stands."""
            text = texts[pick()]
            assert self.call(f"/search?q={quote(' '.join(text.split()[:3]) if ' ' in text else text[:6])}")["hits"]

        def history(_: int) -> None:
            path = card_path(pick())
            assert [row["subject"] for row in self.call(f"/metas/history/card/{quote(path)}")] == [
                f"[card] write {path}"
            ]

        def tree(_: int) -> None:
            assert "area 0" in [item["path"] for item in self.call("/metas/tree")["items"]]

        def topic(_: int) -> None:
            path = card_path(pick())
            items = self.call(f"/metas/tree?path={quote(path.rpartition('/')[0])}")["items"]
            assert path in [item["path"] for item in items]

        def work_list(_: int) -> None:
            command = [str(self.program), "--server", self.url, "--token", self.token, "work", "list"]
            assert _GOAL in subprocess.check_output(command, env=self.environment, text=True)

        return dict(zip(TIMES_FASTER, (read, search, history, tree, topic, work_list, write), strict=True))

    def megabytes(self) -> float:
        """Of the disk, as `du` counts."""
        return sum(file.stat().st_blocks for file in (self.repository / ".git").rglob("*")) * 512 / 2**20


def install_peer(environment: Path) -> Path:
    program = environment / "bin/memory.talk"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", "memorytalk==5.2.0"], check=True)
    return program


@contextmanager
def peer(program: Path, cards: int) -> Iterator[Contender]:
    """Its objects are loose, as its own writes leave them."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        url, repository = f"http://127.0.0.1:{port}", Path(folder, ".memory.talk/metas")
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "TMUX_TMPDIR": folder, "MEMORY_TALK_SERVER": url}
        run = partial(subprocess.run, env=environment, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        try:
            run([program, "server", "start", "--port", str(port)])
            contender = Contender(url, "none", program, environment, repository)
            contender.token = contender.call("/auth/setup", password=os.urandom(12).hex())["token"]
            contender.call("/works", goal=_GOAL)
            commit_cards(repository, cards, loose=True)
            run(["git", "-C", repository, "reset", "--quiet", "--hard"])
            yield contender
        finally:
            run([program, "server", "stop"])


@contextmanager
def ours(cards: int, **variables: Any) -> Iterator[Contender]:
    with serving(cards, loose=True, settled=False, **variables) as server:
        api = server.client
        api.works.create(_GOAL)
        while variables and ((index := api.info().index).pending or index.semantic != "ready"):
            assert index.semantic in ("ready", "loading"), index.detail
            time.sleep(1)
        info, program = api.info(), Path(sys.executable).with_name("memory.talk")
        # With another home, the CLI comes over TCP too.
        environment = {"PATH": os.environ["PATH"], "HOME": server.environment["HOME"]}
        yield Contender(info.url, api.auth.create_key().token, program, environment, Path(info.metas))


@contextmanager
def bare_commits(cards: int) -> Iterator[Job]:
    """What a write cannot do without: a card's two commits and their refs, flushed by libgit2."""
    with tempfile.TemporaryDirectory() as folder:
        repository = Repository(Path(folder, "metas"), ("memory.talk", "memory.talk@localhost"), render_config())
        repository.start_branch("card")
        commit_cards(repository.folder, cards)
        pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, True)
        git, prose, author = repository.git, Prose(seed=2), pygit2.Signature("admin", "admin@memory.talk")

        def write(turn: int) -> None:
            blobs = {f"{card_path(cards + turn)}.card/readme.md": git.create_blob(prose(60).encode())}
            merged: list[pygit2.Oid] = []
            for ref in ("refs/heads/layer/card", "refs/heads/stack"):
                tip = git.references[ref].peel(pygit2.Commit)
                tree = edit_tree(git, tip.tree, blobs)
                assert tree is not None
                merged = [git.create_commit(ref, author, author, "[card] write", tree, [tip.id, *merged])]

        yield write


def in_turns(jobs: Mapping[str, Job], contenders: Mapping[str, Contender], rounds: int) -> dict[str, float]:
    """Medians, in milliseconds. In each round, each job is repeated for the same while, or run once if it is slower."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            if name in contenders:
                contenders[name].reconnect()
            end = time.perf_counter() + _TURN_SECONDS
            while (began := time.perf_counter()) < end:
                job(len(times[name]))
                times[name].append((time.perf_counter() - began) * 1000)
    return {name: statistics.median(taken) for name, taken in times.items()}


def compare(contenders: Mapping[str, Contender], bare_write: Job, cards: int, rounds: int) -> Iterator[str]:
    """The table's lines."""
    texts = card_texts(cards)
    jobs = {name: contender.jobs(texts) for name, contender in contenders.items()}
    theirs, mine = contenders["peer"].megabytes(), contenders["ours"].megabytes()
    yield "| | 5.2.0 | ours | ratio | target | |\n|---|---|---|---|---|---|"
    yield _row("repository", f"{theirs:.0f} MB", f"{mine:.1f} MB", theirs / mine, 10)
    for operation, target in TIMES_FASTER.items():
        turns = {name: jobs[name][operation] for name in jobs if name != "hybrid" or operation == "search"}
        ms = in_turns(turns | ({"bare": bare_write} if operation == "write" else {}), contenders, rounds)
        yield _row(operation, f"{ms['peer']:,.1f} ms", f"{ms['ours']:.1f} ms", ms["peer"] / ms["ours"], target)
        if hybrid := ms.get("hybrid"):
            yield f"| search, hybrid | | {hybrid:.1f} ms | {ms['peer'] / hybrid:.1f}× | | |"
        if bare := ms.get("bare"):
            over = ms["ours"] / bare
            yield f"| two bare commits | | {bare:.1f} ms | write is {over:.2f}× | at most 2× | {verdict(over <= 2)} |"


def _row(name: str, theirs: str, mine: str, ratio: float, target: float) -> str:
    return f"| {name} | {theirs} | {mine} | {ratio:.1f}× | {target}× | {verdict(ratio >= target)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--peer-environment", type=Path, metavar="DIR", help="where the peer is, or is to be installed")
    parser.add_argument("--hybrid", nargs="?", const=_MODEL, metavar="MODEL", help=f"search by {_MODEL} too")
    options = parser.parse_args()
    with ExitStack() as stack:
        environment = options.peer_environment or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        contenders = {
            "peer": stack.enter_context(peer(install_peer(environment.absolute()), options.cards)),
            "ours": stack.enter_context(ours(options.cards)),
        }
        if options.hybrid:
            contenders["hybrid"] = stack.enter_context(ours(options.cards, **_model_variables(options.hybrid)))
        bare_write = stack.enter_context(bare_commits(options.cards))
        os.sync()  # Or the first flushes would pay for the filling.
        print(f"{options.cards:,} cards; {machine()}\n")
        for line in compare(contenders, bare_write, options.cards, options.rounds):
            print(line, flush=True)


def _model_variables(model: str) -> dict[str, str]:
    """The model is kept with those of the tests, and downloaded with the caller's network settings."""
    network = {name: value for name, value in os.environ.items() if re.match(r"(?i)HF_|SSL_CERT|\w+_PROXY$", name)}
    models = Path(__file__).parents[1] / ".tools/models"
    return network | {"MEMORY_TALK_EMBEDDINGS": model, "MEMORY_TALK_MODELS": str(models)}


if __name__ == "__main__":
    main()
