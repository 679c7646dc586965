"""Pushing one new commit to a bare repository on this machine, and pulling it into another home."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

from benchmarks.large_jobs.homes import Prose, serving
from benchmarks.servers import Server, card_path

_REPEATS = 15


def measure(scale: float) -> Iterator[tuple[str, ...]]:
    cards, prose, pushes, pulls = int(10_000 * scale), Prose(seed=2), [], []
    with tempfile.TemporaryDirectory() as remote, serving(cards) as writer, serving(0) as reader:
        subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
        for server in (writer, reader, writer):
            server.client.metas.sync(remote)
        reader.settle()
        for number in range(cards, cards + _REPEATS):
            writer.client.metas.write("card", card_path(number), body=prose(60))
            pushes.append(_timed_sync(writer, merged=0))
            pulls.append(_timed_sync(reader, merged=1))
    yield f"Pushing one commit, at {cards:,} cards", f"{statistics.median(pushes):.0f} ms", ""
    yield "Pulling it", f"{statistics.median(pulls):.0f} ms", ""


def _timed_sync(server: Server, *, merged: int) -> float:
    began = time.perf_counter()
    report = server.client.metas.sync()
    assert (report.merged, report.pushed) == (merged, not merged)
    return (time.perf_counter() - began) * 1000
