"""Kills a server with SIGKILL again and again, and audits its home after each restart.

    python -m tests.survival.runner [--kills 200] [--seed 0]

The seed fixes what is aimed at and the delays. Where exactly a kill lands is up to the scheduler. One that lands
outside its spot is audited too, but not counted.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from threading import Event

from memorytalk.errors import Unreachable
from memorytalk.server.children import descendants
from tests.support import wait_until
from tests.support.instance import Instance
from tests.survival import staging
from tests.survival.ledger import Ledger
from tests.survival.victims import Nursery, is_running

_ATTEMPTS = 12
# An audit reads the whole home, so a long run moves on to a new one.
_KILLS_PER_HOME = 20


@dataclass(frozen=True)
class Aim:
    phase: str
    spot: str
    # Whether the processes that the server has started die with it.
    children: bool = False

    def __str__(self):
        return f"{self.phase}: {self.spot}{', with its children' * self.children}"


SHORT_RUN = (
    Aim("writes", "commit"),
    Aim("decisions", "commit"),
    Aim("sync", "merge"),
    Aim("repacking", "repack"),
    Aim("migration", "upgrade", children=True),
    Aim("writes", "memory"),
    Aim("decisions", "routing"),
    Aim("sync", "push"),
    Aim("sync", "fetch", children=True),
    Aim("repacking", "repack", children=True),
)
LONG_RUN = (
    *SHORT_RUN,
    Aim("writes", "work"),
    Aim("decisions", "checkout"),
    Aim("migration", "upgrade"),
    Aim("writes", "indexing"),
    Aim("sync", "merge"),
    Aim("repacking", "repack", children=True),
    Aim("decisions", "commit"),
    Aim("migration", "upgrade", children=True),
    Aim("sync", "fetch"),
    Aim("writes", "commit"),
)


class Ordeal:
    """One home, whose server is running between kills."""

    def __init__(self, nursery, instance, neighbour, chance):
        self._nursery, self._instance, self._neighbour, self._chance = nursery, instance, neighbour, chance
        self._start()
        self._wait_for_server()
        self.ledger = Ledger(self._instance)

    def kill_inside(self, aim):
        """Returns how many kills fell outside first."""
        for misses in range(_ATTEMPTS):
            haste = 2**misses
            if getattr(self, f"_during_{aim.phase}")(aim, haste):
                return misses
        raise AssertionError(f"No kill fell inside {aim}.")

    def _during_writes(self, aim, haste):
        ledger = self.ledger
        return self._under_load(aim, haste, ledger.write_card, ledger.write_card, ledger.remember, ledger.create_work)

    def _during_decisions(self, aim, haste):
        return self._under_load(aim, haste, self.ledger.decide, self.ledger.decide)

    def _during_sync(self, aim, haste):
        def exchange():
            self.ledger.write_card()  # So that both sides have news, and must be merged.
            self._neighbour.push([self.ledger.new_path() for _ in range(3)])
            self.ledger.sync(self._neighbour.remote, self._neighbour.pushed)

        hit = self._under_load(aim, haste, exchange)
        self.ledger.sync(self._neighbour.remote, self._neighbour.pushed)  # It works again; the next audit sees to it.
        return hit

    def _during_repacking(self, aim, haste):
        self._victim.kill()
        with staging.repack_due(self._instance):
            self._start()
            victim = self._victim
            with self._repeating(self.ledger.write_card):
                # git has children of its own only once it has found that there is work to do.
                self._glance_until(lambda: len(descendants(victim.pid)) > 1 or victim.whereabouts.is_past(aim.spot), 60)
                hit = self._strike(aim, within=0.1 / haste) and bool(victim.orphans)
            self._restart_and_audit()
        return hit

    def _during_migration(self, aim, haste):
        self._victim.kill()
        staging.set_back(self._instance, self._chance)
        self._start()
        hit = self._strike(aim, within=0.08 / haste)
        self._restart_and_audit()
        return hit

    def _under_load(self, aim, haste, *jobs):
        enough = len(self.ledger) + 2 * len(jobs)
        with self._repeating(*jobs) as have_failed:
            wait_until(lambda: len(self.ledger) >= enough or have_failed(), "some writes", timeout=120)
            hit = self._strike(aim, within=0.3 / haste, patience=5)
        self._restart_and_audit()
        return hit

    def _strike(self, aim, *, within, patience=0.1):
        """At a random time after the spot is first entered, as soon as the server is in it. Says if it died there."""
        whereabouts = self._victim.whereabouts
        self._glance_until(lambda: whereabouts.has_entered(aim.spot), 60)
        time.sleep(self._chance.uniform(0, within))
        self._glance_until(lambda: whereabouts.is_inside(aim.spot), patience)
        return aim.spot in self._victim.kill(children=aim.children)

    @staticmethod
    def _glance_until(condition, seconds):
        """At uneven intervals, so that it is not always the start of a spot that is seen."""
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            time.sleep(random.uniform(0, 0.006))

    @contextmanager
    def _repeating(self, *jobs):
        """Each on its own thread. The server may be away, but any refusal is a failure."""
        over = Event()

        def repeat(job):
            while not over.is_set():
                try:
                    job()
                except Unreachable:
                    over.wait(0.02)

        with ThreadPoolExecutor(len(jobs)) as pool:
            running = [pool.submit(repeat, job) for job in jobs]
            try:
                yield lambda: any(job.done() for job in running)
            finally:
                over.set()
        for job in running:
            job.result()

    def _restart_and_audit(self):
        """The new server meets the old one's orphans. The audit waits for them, since `git fsck` cannot race."""
        dead = self._victim
        self._start()
        self._wait_for_server()
        dead.wait_for_orphans()
        jobs = ("repack", "git index")
        wait_until(lambda: all(map(self._victim.whereabouts.is_past, jobs)), "the first jobs", timeout=120)
        self.ledger.audit()
        assert "Traceback" not in self._output(), self._output()

    def _start(self):
        self._victim = self._nursery.start(self._instance)

    def _wait_for_server(self):
        def answers():
            with suppress(Unreachable):
                return self._instance.client().info()
            assert is_running(self._victim.pid), self._output()
            return None

        wait_until(answers, "the server to start", timeout=120)

    def _output(self):
        return (self._instance.root / "output").read_text()


def run(folder, aims, seed):
    """Yields each aim once it is hit, with the misses before that and the writes acknowledged meanwhile."""
    chance = random.Random(seed)
    with closing(Nursery()) as nursery:
        for first in range(0, len(aims), _KILLS_PER_HOME):
            root = folder / str(first)
            with closing(Instance(root / "ours")) as instance, Instance(root / "theirs").workbench() as theirs:
                ordeal = Ordeal(nursery, instance, staging.Neighbour(theirs, root / "remote.git"), chance)
                for aim in aims[first : first + _KILLS_PER_HOME]:
                    before = len(ordeal.ledger)
                    yield aim, ordeal.kill_inside(aim), len(ordeal.ledger) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder, began = Path(tempfile.mkdtemp(prefix="survival-")), time.monotonic()
    print(f"The homes are in {folder}, and stay there after a failure.")
    kills, missed, written = Counter(), 0, 0
    for aim, misses, writes in run(folder, list(islice(cycle(LONG_RUN), options.kills)), options.seed):
        kills[aim.phase] += 1
        missed, written = missed + misses, written + writes
        print(f"{kills.total():4} {time.monotonic() - began:5.0f} s  {aim}", flush=True)
    shutil.rmtree(folder)
    print(f"Survived {kills.total()} kills ({', '.join(f'{phase} {n}' for phase, n in kills.items())}),")
    print(f"and {missed} that fell outside their spot. All {written:,} acknowledged writes were kept.")


if __name__ == "__main__":
    main()
