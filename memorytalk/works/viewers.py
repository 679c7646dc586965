"""Who is looking at each work. A look counts for a while, and nothing about it is stored."""

import threading
import time
from collections.abc import Callable


class Viewers:
    SECONDS = 120

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._seen: dict[tuple[str, str], float] = {}

    def touch(self, work: str, user: str) -> None:
        with self._lock:
            self._seen[work, user] = self._clock()

    def leave(self, work: str, user: str) -> None:
        with self._lock:
            self._seen.pop((work, user), None)

    def of(self, work: str) -> list[str]:
        return [user for seen, user in self.current() if seen == work]

    def viewed_by(self, user: str) -> list[str]:
        return [work for work, viewer in self.current() if viewer == user]

    def current(self) -> list[tuple[str, str]]:
        """Each look's work and user."""
        with self._lock:
            since = self._clock() - self.SECONDS
            self._seen = {look: at for look, at in self._seen.items() if at > since}
            return sorted(self._seen)
