"""Track who is viewing each work (task). A view expires after two minutes, and is only held in memory."""

import threading
import time
from collections.abc import Callable


class Presence:
    SECONDS = 120

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        # The times are grouped by work and then by user, because a list of works looks up each work's viewers.
        self._viewed_at: dict[str, dict[str, float]] = {}
        self._swept_at = clock()

    def touch(self, work: str, user: str) -> None:
        """Record that a user is viewing a work now."""
        with self._lock:
            # From time to time, forget the works whose views have all expired.
            if (now := self._clock()) - self._swept_at > self.SECONDS:
                self._viewed_at = {each: views for each, views in self._viewed_at.items() if self._of(each)}
                self._swept_at = now
            self._viewed_at.setdefault(work, {})[user] = now

    def leave(self, work: str, user: str) -> None:
        with self._lock:
            self._viewed_at.get(work, {}).pop(user, None)

    def of(self, work: str) -> list[str]:
        with self._lock:
            return self._of(work)

    def viewed_by(self, user: str) -> list[str]:
        return [work for work, viewer in self.current() if viewer == user]

    def current(self) -> list[tuple[str, str]]:
        """Return a (work, user) pair for each view that has not expired."""
        with self._lock:
            return [(work, user) for work in sorted(self._viewed_at) for user in self._of(work)]

    def _of(self, work: str) -> list[str]:
        since = self._clock() - self.SECONDS
        return sorted(user for user, at in self._viewed_at.get(work, {}).items() if at > since)
