"""Acquire several locks at once without deadlock, in whatever order other threads take them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Protocol

from memorytalk.errors import Busy

_ATTEMPT_SECONDS = 0.25
_TIMEOUT_SECONDS = 120


class Lock(Protocol):
    def acquire(self, blocking: bool = ..., timeout: float = ...) -> bool: ...
    def release(self) -> None: ...


@contextmanager
def holding_all(locks: Sequence[Lock]) -> Iterator[None]:
    """Hold all the locks for the length of the block, or raise `Busy` after a timeout.

    If a lock is not free soon, its holder may be waiting for a lock that we have. So we release all our locks, and
    start again with the lock that was busy.
    """
    order = list(locks)
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with ExitStack() as held:
            for position, lock in enumerate(order):
                if not lock.acquire(timeout=_ATTEMPT_SECONDS):
                    order.insert(0, order.pop(position))
                    break
                held.callback(lock.release)
            else:
                yield
                return
    raise Busy("A long write gave the backup no moment to begin.", hint="Try again when the import or sync is over.")
