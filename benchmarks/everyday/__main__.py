import argparse
import compileall
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import memorytalk
from benchmarks import everyday
from benchmarks.everyday import scenarios
from benchmarks.everyday.calls import HOMES_WITH_A_PEER, measure_calls
from benchmarks.everyday.homes import RECIPES, Stock
from benchmarks.everyday.peer import prepared_peer
from benchmarks.everyday.report import Row, report
from benchmarks.everyday.team_day import team_day
from benchmarks.servers import machine

SCENARIOS = {
    "server start": scenarios.server_start,
    "learning": scenarios.learning,
    "sleeping model": scenarios.sleeping_model,
    "sending a turn": scenarios.sending_a_turn,
    "idle agents": scenarios.idle_agents,
    "team day": team_day,
}


def measure(stock: Stock, only: Sequence[str]) -> Iterator[Row]:
    def is_wanted(name: str) -> bool:
        return any(all(word in name.lower() for word in words.lower().split()) for words in only)

    for recipe in RECIPES:
        yield from measure_calls(stock, recipe, is_wanted)
    for name in filter(is_wanted, SCENARIOS):
        yield from SCENARIOS[name](stock)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.everyday", description=everyday.__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument(
        "--only",
        action="append",
        metavar="WORDS",
        help="run what has all these words in its operation, interface and home, as in 'write http narrow', "
        f"or one of: {', '.join(SCENARIOS)}. May be repeated",
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep prepared homes here, and use those that are")
    parser.add_argument("--prepare", action="store_true", help="only make the kept homes, or update their indexes")
    parser.add_argument("--cards", type=int, default=5000, help="in each large home that has yet to be prepared")
    options = parser.parse_args()
    compileall.compile_dir(Path(memorytalk.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        repositories = [each.resolve() for each in options.repositories]
        stock = Stock(Path(options.keep or scratch).resolve(), repositories, options.cards)
        if options.prepare:
            for recipe in HOMES_WITH_A_PEER:
                prepared_peer(stock, recipe)
            for recipe in RECIPES:
                stock.refresh(recipe)
            return
        conditions, rows = machine(), []
        for row in measure(stock, options.only or [""]):
            print(row, file=sys.stderr)
            rows.append(row)
    if not rows:
        parser.error("Nothing has the words given with --only.")
    print(f"\n{conditions}\n", *report(rows), sep="\n")


if __name__ == "__main__":
    main()
