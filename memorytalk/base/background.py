"""Telling others that something changed, and catching up with it off the request's path."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from weakref import WeakValueDictionary

from memorytalk.base.priority import give_way, in_bulk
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


class NamedLocks:
    """A reentrant lock for each name, so that only those who want the same thing wait. It goes with its last user."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._finding = threading.Lock()  # A weak dictionary's `setdefault` is not atomic.

    @contextmanager
    def held(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        """Gives False if another thread has it and we do not `wait`."""
        with self._finding:
            lock = self._locks.setdefault(name, threading.RLock())
        is_ours = lock.acquire(blocking=wait)
        try:
            yield is_ours
        finally:
            if is_ours:
                lock.release()


def in_background(name: str, job: Callable[[], object]) -> threading.Thread:
    """For a job that waits on an outside program, and that nobody should wait for in turn."""

    def run() -> None:
        try:
            job()
        except Exception:
            log.exception("%s failed", name)

    (thread := threading.Thread(target=run, name=name, daemon=True)).start()
    return thread


class Job:
    """Runs a job on its own thread: at the start, after each signal, and `every` so many seconds.

    After a run it rests `rest` times the processor time that the run used, so a burst of signals is served in
    batches and requests keep most of the processor. Time spent waiting earns no rest: the job is late already.
    It starts `lag` seconds after a signal, by when the request that fired it has been answered: two busy threads
    would only pass the interpreter back and forth. For the same reason, it gives way to other requests.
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

    @in_bulk()
    def _run(self) -> None:
        while not self._stopping.is_set():
            give_way()
            began = time.thread_time()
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
            self._stopping.wait(min((time.thread_time() - began) * self._rest, self._LONGEST_REST))
            if self._wanted.wait(self._every):
                self._stopping.wait(self._lag)
            self._wanted.clear()
