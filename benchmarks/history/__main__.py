"""`python -m benchmarks.history [--only MODULE] [--cases N] [--show] REPOSITORY...`

Each module of this package that has `measure(scratch: Scratch, cases: int) -> list[Row]` is run on each repository.
"""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks.history.cases import scratch_clone


def main() -> None:
    names = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name != "__main__"]
    modules = {name: import_module(f"benchmarks.history.{name}") for name in names}
    measures = {name: module.measure for name, module in modules.items() if hasattr(module, "measure")}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.history")
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--only", action="append", choices=list(measures), help="run only this module's rows")
    parser.add_argument("--cases", type=int, default=40, help="the most cases for each row")
    parser.add_argument("--show", action="store_true", help="list the cases that were answered wrongly")
    options = parser.parse_args()
    for repository in options.repositories:
        print(repository.resolve().name)
        with scratch_clone(repository) as scratch:
            for name in options.only or measures:
                scratch.go_to(scratch.tip)
                for row in measures[name](scratch, options.cases):
                    print(f"  {row}", *(row.misses if options.show else ()), sep="\n    ", flush=True)


if __name__ == "__main__":
    main()
