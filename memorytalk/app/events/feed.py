"""The feed buffers the latest changes, and numbers them so that a listener can resume where it left off."""

import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from memorytalk.base.background import Signal
from memorytalk.base.values.changes import Change, ChangeEvent

# A detector returns what has changed since it was last called.
Detector = Callable[[], Iterable[Change]]
RESET = Change(topic="reset")


class Feed:
    # The buffer holds this many changes.
    KEPT = 1000

    def __init__(self) -> None:
        self.grew = Signal()
        # Each event's id starts with this, so that an id from before a restart of the server is recognized.
        self._run = secrets.token_hex(4)
        self._buffer: deque[Change] = deque(maxlen=self.KEPT)
        self._total = self._listeners = 0
        self._lock = threading.Lock()
        self._detector_locks: dict[Detector, threading.Lock] = {}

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
        """Run the detectors and add their changes to the feed.

        This does nothing while nobody listens. The detectors then catch up when the next listener arrives.
        """
        for detector in detectors if self._listeners else ():
            with self._detector_locks.setdefault(detector, threading.Lock()):
                if changes := list(detector()):
                    with self._lock:
                        self._buffer.extend(changes)
                        self._total += len(changes)
                    self.grew.fire()

    def after(self, last_id: str | None) -> list[ChangeEvent]:
        """Return the events after `last_id`, or one `reset` event if that id is unknown or too old.

        A change that occurred several times is returned once, in the place of its last occurrence.
        """
        run, _, digits = (last_id or "").partition("-")
        with self._lock:
            total = self._total
            # The length is limited because the id comes from a client, and `int` refuses a very long number.
            is_our_id = run == self._run and digits.isdecimal() and len(digits) < 20
            missed_count = total - int(digits) if is_our_id else None
            if missed_count is None or not 0 <= missed_count <= len(self._buffer):
                return [ChangeEvent(id=f"{self._run}-{total}", change=RESET)]
            newest_first = list(islice(reversed(self._buffer), missed_count))
        last_number_of = {
            change: number for number, change in enumerate(reversed(newest_first), total - missed_count + 1)
        }
        return [
            ChangeEvent(id=f"{run}-{last_number_of[change]}", change=change)
            for change in sorted(last_number_of, key=last_number_of.__getitem__)
        ]
