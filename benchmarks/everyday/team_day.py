"""A team's day on one server: how recall holds up while everything else goes on.

Pauses are random, around these means:
- Each of 20 people reads, browses, searches or recalls every 3 s, and keeps an event stream open.
- Each of 50 worklets prints a line a second, as a build does.
- Each of 16 writers adds or edits a card every 5 s. That is 11,000 commits an hour, far more than a team makes.
- An import brings in a past session of 200 messages every 2 s.

All that is done by another process. This one only measures.
"""

import json
import multiprocessing
import os
import random
import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks.everyday.homes import NATURAL, Stock
from benchmarks.everyday.report import Row
from benchmarks.everyday.texts import phrase_in
from benchmarks.everyday.timing import timed
from benchmarks.servers import card_path
from memorytalk import Client
from memorytalk.base.clock import timestamp
from memorytalk.base.values.imports import PastTranscript
from memorytalk.errors import MemoryTalkError

_PEOPLE, _WORKLETS, _WRITERS = 20, 50, 16
_PERSON_PAUSE, _WRITER_PAUSE, _IMPORT_PAUSE, _PROBE_PAUSE = 3.0, 5.0, 2.0, 0.1
_SESSION_MESSAGES = 200
_IDLE_SECONDS, _BUSY_SECONDS = 15, 35
_BUILD = 'n=0; while sleep 1; do echo "[$((n += 1))] compiling one more module of the project"; done'


@dataclass(frozen=True)
class Team:
    url: str
    tokens: Sequence[str]
    works: Sequence[str]
    cards: int
    texts: Sequence[str]
    folder: Path

    def client(self, number: int) -> Client:
        return Client(self.url, token=self.tokens[number], home=self.folder)

    def work_until(self, ends_at: float) -> None:
        people = list(map(self.client, range(_PEOPLE)))
        for api in people:
            threading.Thread(target=_listen, args=[api], daemon=True).start()
        routines = [
            *((partial(self._browse, api), _PERSON_PAUSE) for api in people),
            *((partial(self._write, api), _WRITER_PAUSE) for api in people[:_WRITERS]),
            (partial(self._import, people[0]), _IMPORT_PAUSE),
        ]
        with ThreadPoolExecutor(len(routines)) as pool:
            list(pool.map(lambda routine: _repeat(*routine, ends_at), routines))

    def recall(self, api: Client) -> None:
        api.recall(random.choice(self.texts)[:80])

    def _browse(self, api: Client) -> None:
        card = card_path(random.randrange(self.cards))
        actions: list[Callable[[], object]] = [
            lambda: api.metas.read("card", card),
            lambda: api.metas.tree(card.rpartition("/")[0]),
            lambda: api.worklets.all(random.choice(self.works)),
            lambda: api.search(phrase_in(random.choice(self.texts))),
            lambda: self.recall(api),
        ]
        random.choice(actions)()

    def _write(self, api: Client) -> None:
        card, body = card_path(random.randrange(self.cards)), random.choice(self.texts)
        if random.random() < 0.5:
            api.metas.write("card", f"{card} {uuid4()}", body=body)
        else:
            api.metas.edit("card", card, body=body)

    def _import(self, api: Client) -> None:
        file = self.folder / f"{uuid4()}.jsonl"
        file.write_text("".join(f"{json.dumps(record)}\n" for record in self._session()))
        assert api.imports.transcript(PastTranscript(agent="claude", conversation=file.stem, path=str(file))).imported

    def _session(self) -> Iterator[dict[str, object]]:
        """Yield records as Claude Code writes them: a prompt, then tool calls with their results, then an answer."""
        began = int(time.time()) - 86_400
        for number, text in enumerate(random.choices(self.texts, k=_SESSION_MESSAGES)):
            role, place = ("user", "assistant")[number % 2], number % 10
            block: dict[str, object]
            if place in (0, 9):
                block = {"type": "text", "text": text}
            elif role == "assistant":
                block = {"type": "tool_use", "id": f"call{number}", "name": "Bash", "input": {"command": text[:60]}}
            else:
                block = {"type": "tool_result", "tool_use_id": f"call{number - 1}", "content": text}
            message = {"id": f"m{number}", "content": [block], "stop_reason": "end_turn" if place == 9 else None}
            yield {"type": role, "timestamp": timestamp(began + number), "message": message}


def team_day(stock: Stock) -> Iterator[Row]:
    with stock.running(NATURAL) as home, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as elsewhere:
        server, owner = home.server, home.server.client
        tokens = [_sign_in(owner, f"user{number}") for number in range(_PEOPLE)]
        works = [owner.works.create(home.sample().phrase).id for _ in range(_PEOPLE)]
        for number, work in enumerate(works):
            owner.metas.set_manager(f"area {number}", work)
        team = Team(owner.info().url, tokens, works, len(home.cards), home.spare_texts, server.folder)
        elsewhere.submit(repr, team).result()  # So that its process has started before the clock does.
        recall = partial(team.recall, team.client(0))
        idle = _repeat(recall, _PROBE_PAUSE, time.time() + _IDLE_SECONDS)
        server.install("build", _BUILD)
        for number in range(_WORKLETS):
            owner.worklets.attach(works[number % len(works)], "build://")
        day = elsewhere.submit(team.work_until, ends_at := time.time() + _BUSY_SECONDS)
        busy = _repeat(recall, _PROBE_PAUSE, ends_at)
        day.result()
        assert sum(worklet.alive for worklet in owner.open_worklets()) == _WORKLETS
        assert "Traceback" not in owner.connection.home.log.read_text()
        remark = f"The server then holds {server.megabytes():.0f} MB"
    busy_p95, idle_p95 = (statistics.quantiles(times, n=20, method="inclusive")[-1] for times in (busy, idle))
    yield Row("recall at p95 in a team's day", "", NATURAL.name, busy_p95, "an idle server", idle_p95, 3, remark)


def _repeat(action: Callable[[], object], pause: float, ends_at: float) -> list[float]:
    """Act after random pauses until the time is up, and return the milliseconds that each action took."""
    taken = []
    while time.time() + (wait := random.expovariate(1 / pause)) < ends_at:
        time.sleep(wait)
        taken.append(timed(action)[0])
    return taken


def _listen(api: Client) -> None:
    with suppress(MemoryTalkError):  # The stream ends with the server.
        deque(api.events(), maxlen=0)


def _sign_in(owner: Client, name: str) -> str:
    password = os.urandom(12).hex()
    owner.users.add(name, password=password)
    return owner.auth.login(name, password).token
