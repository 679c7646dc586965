"""Give requests priority over bulk work.

All threads share one interpreter lock, and a request releases the lock for each database row that it reads. While
another thread is busy, the request must wait to get the lock back each time, and becomes many times slower. So bulk
work, such as indexing, pauses between its steps while a request is being answered. The state is global, because the
interpreter lock is global too.
"""

import threading
import time
from _thread import RLock
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# A request has priority for this long, which is called its head start. A request that takes longer is itself bulk work,
# or is waiting for something.
HEAD_START_SECONDS = 0.05
# After a pause, bulk work runs for at least this fraction of the pause, so that requests cannot starve it.
_LEAST_SHARE = 0.25


@dataclass(eq=False)
class _Request:
    until: float
    done: threading.Event = field(default_factory=threading.Event)


@dataclass
class _Bulk:
    runs_until: float = 0.0


_requests: set[_Request] = set()
_current: ContextVar[_Request | _Bulk | None] = ContextVar("priority", default=None)


@contextmanager
def answering() -> Iterator[None]:
    """Mark the enclosed code as a request that someone is waiting for, so that bulk work pauses for it."""
    request = _Request(time.monotonic() + HEAD_START_SECONDS)
    token = _current.set(request)
    _requests.add(request)
    try:
        yield
    finally:
        _end_head_start(request)
        _current.reset(token)


@contextmanager
def in_bulk() -> Iterator[None]:
    """Mark the enclosed code as bulk work, in which `give_way` pauses. A request that enters loses its head start."""
    step_back()
    token = _current.set(_Bulk())
    try:
        yield
    finally:
        _current.reset(token)


def give_way() -> None:
    """Pause the calling bulk work while requests are being answered. Outside `in_bulk`, do nothing.

    Any lock that the caller holds must be a `BulkLock`, so that a request which needs it can end the pause.
    """
    if _requests and isinstance(bulk := _current.get(), _Bulk) and (began := time.monotonic()) >= bulk.runs_until:
        for request in _requests.copy():
            request.done.wait(max(request.until - time.monotonic(), 0))
            _end_head_start(request)
        now = time.monotonic()
        bulk.runs_until = now + (now - began) * _LEAST_SHARE


def step_back() -> None:
    """End the current request's head start, because it is about to wait for something."""
    _end_head_start(_current.get())


class BulkLock(RLock):  # type: ignore[misc]
    """Bulk work may hold this reentrant lock while it pauses. A request that must wait for it ends the pause."""

    def __enter__(self) -> bool:  # type: ignore[override]
        if self.acquire(blocking=False):
            return True
        step_back()
        return self.acquire()


def _end_head_start(request: _Request | _Bulk | None) -> None:
    if isinstance(request, _Request):
        _requests.discard(request)
        request.done.set()
