"""The latest changes, numbered so that a listener can go on where it left off."""

import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from memorytalk.base.background import Signal
from memorytalk.base.values.changes import Change, ChangeEvent

# Gives what has changed since it was last called.
Detector = Callable[[], Iterable[Change]]
RESET = Change(topic="reset")


class Feed:
    KEPT = 1000

    def __init__(self) -> None:
        self.grew = Signal()
        self._run = secrets.token_hex(4)
        self._kept: deque[Change] = deque(maxlen=self.KEPT)
        self._total = self._listeners = 0
        self._lock = threading.Lock()
        self._turns: dict[Detector, threading.Lock] = {}

    @contextmanager
    def listening(self) -> Iterator[None]:
        with self._lock:
            self._listeners += 1
        try:
            yield
        finally:
            with self._lock:
                self._listeners -= 1

    def gather(self, *detectors: Detector) -> None:
        """Does nothing while nobody listens. A detector then falls behind, and catches up for the next listener."""
        for detector in detectors if self._listeners else ():
            with self._turns.setdefault(detector, threading.Lock()):
                if changes := list(detector()):
                    with self._lock:
                        self._kept.extend(changes)
                        self._total += len(changes)
                    self.grew.fire()

    def after(self, last_id: str | None) -> list[ChangeEvent]:
        """A change that was repeated comes once, in its last place. An id that cannot be followed gets a `reset`."""
        run, _, digits = (last_id or "").partition("-")
        with self._lock:
            total = self._total
            missed = total - int(digits) if run == self._run and digits.isdecimal() and len(digits) < 20 else -1
            if not 0 <= missed <= len(self._kept):
                return [ChangeEvent(id=f"{self._run}-{total}", change=RESET)]
            newest_first = list(islice(reversed(self._kept), missed))
        numbers = {change: number for number, change in enumerate(reversed(newest_first), total - missed + 1)}
        return [
            ChangeEvent(id=f"{run}-{numbers[change]}", change=change)
            for change in sorted(numbers, key=numbers.__getitem__)
        ]
