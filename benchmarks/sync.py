"""What pushing one new commit, and pulling it, costs in a small home and in a large one."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.harness import Prose, Server, card_path, serving


@contextmanager
def joined(cards: int) -> Iterator[tuple[Server, Server]]:
    """A filled home and one that has taken it in, with a bare repository on this machine between them."""
    with tempfile.TemporaryDirectory() as remote, serving(cards) as writer, serving(0) as reader:
        subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
        for server in (writer, reader, writer):
            server.client.connection.timeout = 3600
            server.client.metas.sync(remote)
        reader.settle()
        yield writer, reader


def timed_sync(server: Server, *, merged: int) -> float:
    began = time.perf_counter()
    report = server.client.metas.sync()
    assert (report.merged, report.pushed) == (merged, not merged)
    return (time.perf_counter() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, nargs=2, default=[1000, 10_000], metavar=("FEW", "MANY"))
    parser.add_argument("--repeats", type=int, default=30)
    options, prose = parser.parse_args(), Prose(seed=2)
    few, many = options.cards
    times: dict[str, tuple[list[float], list[float]]] = {"push": ([], []), "pull": ([], [])}
    with joined(few) as small, joined(many) as large:
        for turn in range(options.repeats):
            for size, (writer, reader) in enumerate((small, large)):
                writer.client.metas.write("card", card_path(many + turn), body=prose(60))
                times["push"][size].append(timed_sync(writer, merged=0))
                times["pull"][size].append(timed_sync(reader, merged=1))
    print(f"| | {few:,} cards | {many:,} cards | ratio |\n|---|---|---|---|")
    for name, taken in times.items():
        a, b = map(statistics.median, taken)
        print(f"| {name} | {a:.0f} ms | {b:.0f} ms | {b / a:.2f} |")


if __name__ == "__main__":
    main()
