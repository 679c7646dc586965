import argparse

from benchmarks import large_jobs
from benchmarks.large_jobs import backup, import_5_2, sync
from benchmarks.servers import machine

JOBS = {"sync": sync.measure, "backup": backup.measure, "import": import_5_2.measure}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.large_jobs", description=large_jobs.__doc__)
    parser.add_argument("--only", action="append", choices=list(JOBS))
    parser.add_argument("--scale", type=float, default=1, help="multiply every size by this")
    options = parser.parse_args()
    print(f"{machine()}\n\n| Job | Takes | Peak memory above the idle server's |\n|---|---|---|")
    for name in options.only or JOBS:
        for cells in JOBS[name](options.scale):
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
