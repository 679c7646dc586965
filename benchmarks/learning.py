"""What learning a project costs: `python -m benchmarks.learning`."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Prose, machine, serving
from benchmarks.prompting import make_repository


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def measure(commits: int, folder: Path) -> None:
    """A hundred tokens of documents for each commit."""
    prose = Prose(1)
    documents = {f"docs/{number}.md": "\n\n".join(prose(60) for _ in range(20)) for number in range(commits // 20)}
    history = [
        (10**9 + n, f"{prose(6)}\n\n{prose(30)}", {f"src/{n % 50}/{n % 997}.py": str(n)}) for n in range(commits)
    ]
    clone = make_repository(folder, [(10**9, "Begin", documents), *history])
    git = ["git", "-C", str(clone), "-c", "user.name=a", "-c", "user.email=a@example.com"]
    log = seconds(lambda: subprocess.run([*git, "log", "--name-status"], capture_output=True, check=True))
    subprocess.run([*git, "reset", "-q", "--hard"], check=True)
    with serving(0) as server:
        api, before = server.client, server.resident_megabytes()
        learning = seconds(lambda: api.sources.learn(str(clone)))
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", prose(30)], check=True)
        one_more = seconds(lambda: api.sources.learn(str(clone)))
        recall = statistics.median(seconds(lambda: api.recall(prose(12))) for _ in range(30))
        grown = server.resident_megabytes() - before
    cells = [
        f"{commits:,}",
        f"{learning:.1f} s, {learning / log:.0f}×",
        f"{one_more * 1000:.0f} ms",
        f"{recall * 1000:.0f} ms",
    ]
    print(f"| {' | '.join(cells)} | {grown:.0f} MB |")


if __name__ == "__main__":
    print(
        f"{machine()}\n\n| Commits | Learning, against `git log --name-status` | One new commit | A recall | Growth |"
    )
    with tempfile.TemporaryDirectory() as root:
        for size in (1000, 10_000):
            measure(size, Path(root, f"of{size}"))
