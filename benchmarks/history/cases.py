"""What the rows of the benchmark share: a scratch clone that can go back in time, and a row's result."""

import random
import statistics
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import times
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from memorytalk.base.git import Git
from memorytalk.base.history.commits import offline

T = TypeVar("T")


@dataclass(frozen=True)
class Scratch:
    """A clone with no branches or tags, so that nothing later than its HEAD is in reach."""

    git: Git
    # The newest commit of the repository that it was made from.
    tip: str
    # An empty folder, for an index.
    cache: Path

    def go_to(self, commit: str) -> None:
        if self.git.attempt("checkout", "--quiet", "--force", "--detach", commit).returncode:
            self.git.run("update-ref", "--no-deref", "HEAD", commit)  # A partial clone may lack some of the files.


@dataclass
class Row:
    name: str
    right: int = 0
    misses: list[str] = field(default_factory=list)
    # The processor time of each lookup, with that of its git processes.
    seconds: list[float] = field(default_factory=list)

    def count(self, is_right: bool, case: str) -> None:
        if is_right:
            self.right += 1
        else:
            self.misses.append(case)

    @contextmanager
    def timed(self) -> Iterator[None]:
        started = sum(times()[:4])
        yield
        self.seconds.append(sum(times()[:4]) - started)

    def __str__(self) -> str:
        cases = self.right + len(self.misses)
        text = f"{self.name}: {self.right} of {cases}" + (f" ({self.right / cases:.0%})" if cases else "")
        if self.seconds:
            text += f", median {statistics.median(self.seconds) * 1000:.0f} ms, most {max(self.seconds) * 1000:.0f} ms"
        return text


@contextmanager
def scratch_clone(repository: Path) -> Iterator[Scratch]:
    with TemporaryDirectory() as folder:
        Git(Path(folder)).run("clone", "--quiet", "--shared", "--no-tags", repository.resolve(), "clone")
        git = offline(Path(folder, "clone")).without_hooks()
        scratch = Scratch(git, git.run("rev-parse", "HEAD"), Path(folder, "cache"))
        scratch.cache.mkdir()
        scratch.go_to(scratch.tip)
        git.run("remote", "remove", "origin")
        for ref in git.run("for-each-ref", "--format=%(refname)").splitlines():
            git.run("update-ref", "-d", ref)
        yield scratch


def shuffled(items: Sequence[T]) -> list[T]:
    """Return them in an order that looks random, and is the same on each run."""
    return random.Random(0).sample(items, len(items))
