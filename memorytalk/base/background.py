"""Signals, locks and threads for work that runs in the background, outside any request."""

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
    """A signal tells its listeners that something has changed. It carries no data, so they must query the store."""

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
    """Each name has its own reentrant lock, which is freed when no thread holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._lookup_lock = threading.Lock()  # A weak dictionary's `setdefault` is not atomic.

    @contextmanager
    def held(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        """Hold the named lock and yield True. Without `wait`, yield False at once if another thread holds it."""
        with self._lookup_lock:
            lock = self._locks.setdefault(name, threading.RLock())
        is_ours = lock.acquire(blocking=wait)
        try:
            yield is_ours
        finally:
            if is_ours:
                lock.release()


def in_background(name: str, job: Callable[[], object]) -> threading.Thread:
    """Run a function once on a daemon thread, and log any exception. Use it for slow work that nobody waits for."""

    def run() -> None:
        try:
            job()
        except Exception:
            log.exception("%s failed", name)

    thread = threading.Thread(target=run, name=name, daemon=True)
    thread.start()
    return thread


class Job:
    """A job runs a function on its own thread: at the start, after each signal, and `every` so many seconds.

    After a run, the job sleeps for `rest` times the processor time that the run used. A burst of signals is therefore
    handled in one batch, and requests get most of the processor. Time that the run spent waiting adds no sleep, because
    it has delayed the job already.

    A run starts `lag` seconds after a signal, so that the request which fired the signal can finish first: two busy
    threads would only compete for the interpreter lock. For the same reason, a job pauses while other requests are
    answered (see `priority.py`). A run that fails is logged and retried.
    """

    _RETRY_SECONDS = 5.0
    _LONGEST_REST_SECONDS = 30.0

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
        self._run_requested, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._listening = ExitStack()
        for signal in after:
            self._listening.enter_context(signal.connected(self._run_requested.set))

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._listening.close()
        self._stopping.set()
        self._run_requested.set()
        if self._thread.is_alive():
            self._thread.join(timeout=5)

    @in_bulk()
    def _run(self) -> None:
        while not self._stopping.is_set():
            give_way()
            cpu_time_at_start = time.thread_time()
            try:
                self._job()
            except DatabaseDown as error:  # Log no traceback, or an outage would fill the log.
                log.warning("%s will be tried again. %s", self._thread.name, error.message)
                self._stopping.wait(self._RETRY_SECONDS)
                continue
            except Exception:
                if self._stopping.is_set():  # The failure came from shutdown, which closed what the job was using.
                    return
                log.exception("%s failed and will be tried again", self._thread.name)
                self._stopping.wait(self._RETRY_SECONDS)
                continue
            self._stopping.wait(min((time.thread_time() - cpu_time_at_start) * self._rest, self._LONGEST_REST_SECONDS))
            if self._run_requested.wait(self._every):
                self._stopping.wait(self._lag)
            self._run_requested.clear()
