"""Timing several jobs fairly on a machine that is never quite still."""

import statistics
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
# A job does something once, and returns the milliseconds that count.
Job = Callable[[], float]

_ROUNDS, _TURN_SECONDS = 7, 0.1


def timed(action: Callable[[], T]) -> tuple[float, T]:
    """Return the milliseconds that an action takes, and its result."""
    began = time.perf_counter()
    result = action()
    return (time.perf_counter() - began) * 1000, result


def whole(action: Callable[[], object]) -> Job:
    return lambda: timed(action)[0]


def medians(*jobs: Job) -> list[float]:
    """Run the jobs in turns, so that a noisy moment falls on all of them. A quick job is repeated within its turn."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(_ROUNDS):
        for job, taken in zip(jobs, times, strict=True):
            end = time.perf_counter() + _TURN_SECONDS
            taken.append(job())
            while time.perf_counter() < end:
                taken.append(job())
    return list(map(statistics.median, times))
