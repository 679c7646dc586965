"""What standing adds to a recall: two homes, one with anchored cards, called in turn through the API."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.harness import Prose, Server, card_path, medians, serving
from memorytalk.client.connection import encoded


def commit(project: Path, files: range, text: str) -> None:
    for number in files:
        (project / f"file{number}.py").write_text(f"# {text} {number}\n")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgSign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", text]):
        subprocess.run(["git", *identity, *command], cwd=project, check=True, capture_output=True)


def add_doubts(server: Server, project: Path, cards: int, anchors: int) -> None:
    """A fifth of the anchored cards go stale, and a tenth are disputed."""
    metas, paths = server.client.metas, [card_path(number * (cards // anchors)) for number in range(anchors)]
    commit(project, range(anchors), "First")
    for number, path in enumerate(paths):
        body = {"fields": {"anchors": f"file{number}.py"}, "directory": str(project)}
        server.client.connection.request(object, "PUT", f"/metas/card/{encoded(path)}", body=body)
    prose = Prose(seed=4)
    for path in paths[5::10]:
        metas.act("card", "dispute", path, {"claim": prose(8)})
    commit(project, range(1, anchors, 5), "Second")
    while metas.read("card", paths[1]).standing != "stale":
        time.sleep(0.2)


def recalling(server: Server) -> Callable[[int], object]:
    work, prose = server.client.works.create(Prose(seed=3)(8)).id, Prose(seed=2)
    return lambda _: server.client.works.recall(work, query=prose(8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=10_000)
    parser.add_argument("--anchors", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=200)
    options = parser.parse_args()
    if not 10 <= options.anchors <= options.cards:
        parser.error("--anchors must be from 10 to the number of cards")
    home = partial(serving, options.cards, settled=False)
    with home() as plain, home() as anchored, tempfile.TemporaryDirectory() as project:
        add_doubts(anchored, Path(project), options.cards, options.anchors)
        anchored.settle()
        before, after = medians({"plain": recalling(plain), "anchored": recalling(anchored)}, options.repeats).values()
    print(f"| {options.cards:,} cards | no anchors | {options.anchors} anchored files | ratio |\n|---|---|---|---|")
    print(f"| recall | {before:.1f} ms | {after:.1f} ms | {after / before:.2f} |")


if __name__ == "__main__":
    main()
