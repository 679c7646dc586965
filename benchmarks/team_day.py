"""A team's day on one server: how recall and a terminal's echo hold up while everything else goes on.

Pauses are random, around these means:
- Each person reads, browses, searches or recalls every 3 s, as in a busy minute, and keeps an event stream open.
- Each worklet prints a line a second, as a build does.
- Each writer adds or edits a card every 5 s. That is 11,000 commits an hour, far more than a team makes.
- The import brings in a past session of 200 messages every 2 s, from start to end.

People, writers and the import each have their own process. This one only measures.
"""

import argparse
import json
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from benchmarks.harness import Prose, Server, card_path, serving
from memorytalk import Client
from memorytalk.base.clock import timestamp
from memorytalk.base.values.imports import PastTranscript
from memorytalk.errors import MemoryTalkError

_PEOPLE, _WORKLETS, _WRITERS = 20, 50, 16
_PERSON_PAUSE, _WRITER_PAUSE, _IMPORT_PAUSE, _PROBE_PAUSE = 3.0, 5.0, 2.0, 0.1
_SESSION_MESSAGES = 200
_IDLE_SECONDS = 60
_TARGET = 3
_PROGRAMS = {
    "build": 'n=0; while sleep 1; do echo "[$((n += 1))] compiling one more module of the project"; done',
    "mirror": "stty raw -echo; printf ready; exec cat",
}
_ERROR = "error: "

# Does one thing, and says what kind of thing it was.
Step = Callable[[], str]


@dataclass(frozen=True)
class Day:
    url: str
    tokens: Sequence[str]
    works: Sequence[str]
    cards: int
    folder: Path
    ends_at: float

    def client(self, number: int) -> Client:
        return Client(self.url, token=self.tokens[number % len(self.tokens)], home=self.folder)

    def repeat(self, steps: Sequence[Step], pause: float) -> Counter[str]:
        """Each step on its own thread, until the day ends."""

        def run(number: int) -> Counter[str]:
            done, pace = Counter[str](), random.Random(number)
            for _ in _turns(self.ends_at, pause, pace):
                try:
                    done[steps[number]()] += 1
                except MemoryTalkError as error:
                    done[_ERROR + error.message] += 1
            return done

        with ThreadPoolExecutor(len(steps)) as pool:
            return sum(pool.map(run, range(len(steps))), Counter())


def be_people(day: Day) -> Counter[str]:
    prose, heard = Prose(seed=4), [Counter[str]() for _ in range(_PEOPLE)]

    def listen(number: int) -> None:
        with suppress(MemoryTalkError):
            for _ in day.client(number).events():
                heard[number]["events heard"] += 1
        heard[number][_ERROR + "an event stream ended"] += 1

    def person(number: int) -> Step:
        api, pick = day.client(number), random.Random(number)
        doings: dict[str, Callable[[], object]] = {
            "reads": lambda: api.metas.read("card", card_path(pick.randrange(day.cards))),
            "folders listed": lambda: api.metas.tree(card_path(pick.randrange(day.cards)).rpartition("/")[0]),
            "boards opened": lambda: api.worklets.all(pick.choice(day.works)),
            "searches": lambda: api.search(prose(3)),
            "recalls": lambda: api.recall(prose(10)),
        }

        def step() -> str:
            doings[kind := pick.choice(list(doings))]()
            return kind

        return step

    for number in range(_PEOPLE):
        threading.Thread(target=listen, args=[number], daemon=True).start()
    done = day.repeat([person(number) for number in range(_PEOPLE)], _PERSON_PAUSE)
    return sum((each.copy() for each in heard), done)


def be_writers(day: Day, pause: float) -> Counter[str]:
    prose, numbers = Prose(seed=5), count(day.cards)

    def writer(number: int) -> Step:
        api, pick = day.client(number), random.Random(number)

        def step() -> str:
            if pick.random() < 0.5:
                api.metas.write("card", card_path(next(numbers)), body=prose(60))
            else:
                api.metas.edit("card", card_path(pick.randrange(day.cards)), body=prose(60))
            return "writes"

        return step

    return day.repeat([writer(number) for number in range(_WRITERS)], pause)


def be_importer(day: Day, pause: float) -> Counter[str]:
    api, prose, numbers = day.client(0), Prose(seed=6), count()

    def step() -> str:
        file = day.folder / f"session-{next(numbers)}.jsonl"
        file.write_text("".join(f"{json.dumps(record)}\n" for record in _session(prose)))
        report = api.imports.transcript(PastTranscript(agent="claude", conversation=file.stem, path=str(file)))
        return "sessions imported" if report.imported else _ERROR + "a session was not imported"

    return day.repeat([step], pause)


def _session(prose: Prose) -> Iterator[dict[str, object]]:
    """As Claude Code writes one: a prompt, then tool calls with their results, then an answer."""
    began = int(time.time()) - 86_400
    for number in range(_SESSION_MESSAGES):
        role, place = ("user", "assistant")[number % 2], number % 10
        block: dict[str, object]
        if place in (0, 9):
            block = {"type": "text", "text": prose(60)}
        elif role == "assistant":
            block = {"type": "tool_use", "id": f"call{number}", "name": "Bash", "input": {"command": prose(8)}}
        else:
            block = {"type": "tool_result", "tool_use_id": f"call{number - 1}", "content": prose(60)}
        message = {"id": f"m{number}", "content": [block], "stop_reason": "end_turn" if place == 9 else None}
        yield {"type": role, "timestamp": timestamp(began + number), "message": message}


def _turns(ends_at: float, pause: float, pace: random.Random) -> Iterator[None]:
    while time.time() + (wait := pace.expovariate(1) * pause) < ends_at:
        time.sleep(wait)
        yield
    time.sleep(max(ends_at - time.time(), 0))


@contextmanager
def echoing(url: str, token: str, work: str, worklet: str) -> Iterator[Callable[[], None]]:
    """Gives a function that presses a key, and returns once the program has sent it back."""
    address = f"ws{url.removeprefix('http')}/api/works/{work}/worklets/{worklet}/terminal"
    with connect(address, subprotocols=["terminal", f"bearer.{token}"], proxy=None, max_queue=None) as socket:

        def wait_for(text: bytes) -> None:
            seen = b""
            while text not in seen:
                seen += socket.recv(timeout=60, decode=False)
            socket.send(json.dumps({"type": "shown", "bytes": len(seen)}))

        def echo() -> None:
            # Another character each time, so that a redrawn screen does not pass for the answer.
            socket.send(key := chr(0x4E00 + next(presses) % 20_000).encode())
            wait_for(key)

        presses = count()
        wait_for(b"ready")
        yield echo


def time_until(ends_at: float, job: Callable[[], object]) -> list[float]:
    """In milliseconds."""
    taken = []
    for _ in _turns(ends_at, _PROBE_PAUSE, random.Random()):
        began = time.perf_counter()
        job()
        taken.append((time.perf_counter() - began) * 1000)
    return taken


def probe(server: Server, jobs: dict[str, Callable[[], object]], ends_at: float) -> dict[str, list[float]]:
    """Each job's times, and the server's memory at ten even steps."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        timing = {name: pool.submit(time_until, ends_at, job) for name, job in jobs.items()}
        memory = []
        for left in range(10, 0, -1):
            time.sleep(max(ends_at - time.time(), 0) / left)
            memory.append(server.resident_megabytes())
    return {name: times.result() for name, times in timing.items()} | {"memory": memory}


def sign_in(owner: Client, name: str) -> str:
    password = os.urandom(12).hex()
    owner.users.add(name, password=password)
    return owner.auth.login(name, password).token


def live_through(server: Server, folder: Path, options: argparse.Namespace) -> bool:
    """Returns whether there were no errors."""
    owner, prose = server.client, Prose(seed=7)
    url, tokens = owner.info().url, [sign_in(owner, f"user{number}") for number in range(_PEOPLE)]
    works = [owner.works.create(prose(6)).id for _ in range(_PEOPLE)]
    for number, work in enumerate(works):
        owner.metas.set_manager(f"area {number}", work)
    asker = Client(url, token=tokens[0], home=folder)
    with (
        echoing(url, tokens[0], works[0], owner.worklets.attach(works[0], "mirror://").id) as echo,
        ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as others,
    ):
        jobs = {"recall": lambda: asker.recall(prose(10)), "terminal echo": echo}
        server.settle()
        idle = probe(server, jobs, time.time() + _IDLE_SECONDS)
        for number in range(_WORKLETS):
            owner.worklets.attach(works[number % len(works)], "build://")
        list(others.map(time.sleep, [2] * 3))  # So that all three have started before the clock does.
        day = Day(url, tokens, works, options.cards, folder, time.time() + options.minutes * 60)
        load = [
            others.submit(be_people, day),
            others.submit(be_writers, day, 0 if options.eager_writers else _WRITER_PAUSE),
            others.submit(be_importer, day, 0 if options.eager_import else _IMPORT_PAUSE),
        ]
        busy = probe(server, jobs, day.ends_at)
        done = sum((part.result() for part in load), Counter[str]())
    done[_ERROR + "a worklet ended"] = _WORKLETS + 1 - sum(worklet.alive for worklet in owner.open_worklets())
    done[_ERROR + "a traceback in the log"] = owner.connection.home.log.read_text().count("Traceback")
    return report(idle, busy, +done)


def report(idle: dict[str, list[float]], busy: dict[str, list[float]], done: Counter[str]) -> bool:
    print(f"| ms | idle median | idle p95 | busy median | busy p95 | busy worst | p95 ratio (target {_TARGET}) |")
    print("|---" * 7 + "|")
    for name in ("recall", "terminal echo"):
        calm, loaded = (statistics.quantiles(times[name], n=20, method="inclusive") for times in (idle, busy))
        figures = (calm[9], calm[18], loaded[9], loaded[18], max(busy[name]), loaded[18] / calm[18])
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)}× |")
    print(f"\nMemory, MB: {idle['memory'][-1]:.0f} idle, then {', '.join(f'{mb:.0f}' for mb in busy['memory'])}")
    errors = {kind.removeprefix(_ERROR): done.pop(kind) for kind in list(done) if kind.startswith(_ERROR)}
    print(f"Done: {', '.join(f'{times:,} {kind}' for kind, times in done.most_common())}")
    print(f"Errors: {errors or 'none'}")
    return not errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--cards", type=int, default=5000)
    parser.add_argument("--eager-writers", action="store_true", help="the writers never pause")
    parser.add_argument("--eager-import", action="store_true", help="the import never pauses")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, script in _PROGRAMS.items():
            Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
            Path(folder, name).chmod(0o755)
        with serving(options.cards, settled=False, PATH=os.pathsep.join([folder, os.environ["PATH"]])) as server:
            sys.exit(0 if live_through(server, Path(folder), options) else 1)


if __name__ == "__main__":
    main()
