"""Holding several locks at once, whatever order other threads take them in."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Protocol

from memorytalk.errors import Busy

_TURN_SECONDS = 0.25
_PATIENCE_SECONDS = 120


class Lock(Protocol):
    def acquire(self, blocking: bool = ..., timeout: float = ...) -> bool: ...
    def release(self) -> None: ...


@contextmanager
def holding_all(locks: Sequence[Lock]) -> Iterator[None]:
    """If one does not come soon, its holder may be waiting for ours. So all are let go, and it is taken first."""
    order, deadline = list(locks), time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with ExitStack() as held:
            for place, lock in enumerate(order):
                if not lock.acquire(timeout=_TURN_SECONDS):
                    order.insert(0, order.pop(place))
                    break
                held.callback(lock.release)
            else:
                yield
                return
    raise Busy("A long write gave the backup no moment to begin.", hint="Try again when the import or sync is over.")
