"""What a card's operations cost in a small home and in a large one, through the API."""

import argparse
import random
from collections.abc import Callable

from benchmarks.harness import Prose, Server, card_path, medians, serving


def operations(server: Server, cards: int, flat: bool) -> dict[str, Callable[[int], object]]:
    prose, pick, api = Prose(seed=2), random.Random(3), server.client
    work = api.works.create(prose(8)).id
    return {
        "read": lambda _: api.metas.read("card", card_path(pick.randrange(cards), flat=flat)),
        "history": lambda _: list(api.metas.history("card", card_path(pick.randrange(cards), flat=flat))),
        "search": lambda _: api.search(prose(3)),
        "recall": lambda _: api.works.recall(work, query=prose(8)),
        "write": lambda turn: api.metas.write("card", card_path(cards + turn, flat=flat), body=prose(60)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, nargs=2, default=[1000, 10_000], metavar=("FEW", "MANY"))
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--flat", action="store_true", help="all cards in one folder, not in a topic tree")
    options = parser.parse_args()
    few, many = options.cards
    with serving(few, flat=options.flat) as small, serving(many, flat=options.flat) as large:
        print(f"| | {few:,} cards | {many:,} cards | ratio |\n|---|---|---|---|")
        ours = operations(small, few, options.flat), operations(large, many, options.flat)
        for name in ours[0]:
            a, b = medians({"few": ours[0][name], "many": ours[1][name]}, options.repeats).values()
            print(f"| {name} | {a:.1f} ms | {b:.1f} ms | {b / a:.2f} |")
        large.settle()
        print(f"| idle memory | {small.resident_megabytes():.0f} MB | {large.resident_megabytes():.0f} MB | |")


if __name__ == "__main__":
    main()
