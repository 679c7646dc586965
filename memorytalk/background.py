"""Telling others that something changed, and catching up with it off the request's path."""

import ctypes
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from memorytalk.errors import DatabaseDown

log = logging.getLogger(__name__)


class Signal:
    """Says that there is news, not what it is: listeners read that from the store."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[], object]] = []

    def connect(self, listener: Callable[[], object]) -> None:
        self._listeners.append(listener)

    @contextmanager
    def connected(self, listener: Callable[[], object]) -> Iterator[None]:
        self.connect(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def fire(self) -> None:
        for listener in tuple(self._listeners):
            listener()


def return_free_memory() -> None:
    """glibc keeps what a burst of work has freed, unless it is asked to give it back."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Chore:
    """Runs a job on its own thread: at the start, after each signal, and `every` so many seconds.

    After a run it rests `rest` times as long as the run took, so a burst of signals is served in
    batches and requests keep most of the processor. It starts `lag` seconds after a signal, by when the
    request that fired it has been answered: two busy threads would only pass the interpreter back and forth.
    """

    _RETRY_SECONDS = 5.0
    _LONGEST_REST = 30.0

    def __init__(
        self,
        name: str,
        job: Callable[[], object],
        *after: Signal,
        rest: float = 4,
        lag: float = 0,
        every: float | None = None,
    ):
        self._job, self._rest, self._lag, self._every = job, rest, lag, every
        self._wanted, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._listening = ExitStack()
        for signal in after:
            self._listening.enter_context(signal.connected(self._wanted.set))

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._listening.close()
        self._stopping.set()
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join(timeout=5)

    def _run(self) -> None:
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                self._job()
            except DatabaseDown as error:  # With no traceback, or an outage would fill the log.
                log.warning("%s will be tried again. %s", self._thread.name, error.message)
                self._stopping.wait(self._RETRY_SECONDS)
                continue
            except Exception:
                if self._stopping.is_set():  # What it was using has been closed or ended.
                    return
                log.exception("%s failed and will be tried again", self._thread.name)
                self._stopping.wait(self._RETRY_SECONDS)
                continue
            self._stopping.wait(min((time.monotonic() - began) * self._rest, self._LONGEST_REST))
            if self._wanted.wait(self._every):
                self._stopping.wait(self._lag)
            self._wanted.clear()
