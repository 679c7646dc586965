"""What a card's operations cost in a small home and in a large one, through the API."""

import argparse
import os
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from benchmarks.harness import Prose, Server, card_path, machine, medians, serving, verdict

_CLI = "CLI `work list`"
_STARTS = 3


def operations(server: Server, cards: int, flat: bool) -> dict[str, Callable[[int], object]]:
    prose, pick, api = Prose(seed=2), random.Random(3), server.client
    path, work = partial(card_path, flat=flat), api.works.create(prose(8)).id
    return {
        "read": lambda _: api.metas.read("card", path(pick.randrange(cards))),
        "history": lambda _: list(api.metas.history("card", path(pick.randrange(cards)))),
        "tree, the top": lambda _: api.connection.get(object, "/metas/tree"),
        # A page of ten, which is all that a topic has among 5,000 cards.
        "tree, a page": lambda _: api.connection.get(
            object, "/metas/tree", path=path(pick.randrange(cards)).rpartition("/")[0], limit=10
        ),
        "tree, a whole folder": lambda _: api.connection.get(
            object, "/metas/tree", path=path(pick.randrange(cards)).rpartition("/")[0]
        ),
        "search": lambda _: api.search(prose(3)),
        "recall": lambda _: api.works.recall(work, query=prose(8)),
        _CLI: lambda _: server.cli("work", "list"),
        "write": lambda turn: api.metas.write("card", path(cards + turn), body=prose(60)),
    }


def start_up_milliseconds(server: Server) -> float:
    """Until the first search is answered."""
    server.cli("server", "stop")
    began = time.perf_counter()
    server.start()
    return (time.perf_counter() - began) * 1000


def report(name: str, few: float, many: float, unit: str = "ms", target: float = 2) -> None:
    figures = f"{few:,.1f} {unit} | {many:,.1f} {unit} | {many / few:.2f}"
    print(f"| {name} | {figures} | at most {target} | {verdict(many / few <= target)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, nargs=2, default=[5000, 50_000], metavar=("FEW", "MANY"))
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--flat", action="store_true", help="all cards in one folder, not in a topic tree")
    options = parser.parse_args()
    (few, many), home = options.cards, partial(serving, flat=options.flat, settled=False)
    with home(few) as small, home(many) as large:
        os.sync()  # Or the first flushes would pay for the filling.
        print(f"{machine()}\n\n| | {few:,} cards | {many:,} cards | ratio | target | |\n|---|---|---|---|---|---|")
        starts = [(start_up_milliseconds(small), start_up_milliseconds(large)) for _ in range(_STARTS)]
        report("start-up", statistics.median(a for a, _ in starts), statistics.median(b for _, b in starts))
        large.settle()
        jobs = operations(small, few, options.flat), operations(large, many, options.flat)
        for name in jobs[0]:
            repeats = options.repeats // 10 + 1 if name == _CLI else options.repeats
            times = medians({"few": jobs[0][name], "many": jobs[1][name]}, repeats)
            report(name, times["few"], times["many"])
        large.settle()
        report("idle memory", small.resident_megabytes(), large.resident_megabytes(), "MB", 1.5)


if __name__ == "__main__":
    main()
