"""Who is looking at each work. A look counts for a while, and nothing about it is stored."""

import threading
import time
from collections.abc import Callable


class Presence:
    SECONDS = 120

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        # By work and then by user, since each listed work asks for its own.
        self._seen: dict[str, dict[str, float]] = {}
        self._swept_at = clock()

    def touch(self, work: str, user: str) -> None:
        with self._lock:
            if (now := self._clock()) - self._swept_at > self.SECONDS:
                self._seen, self._swept_at = {each: looks for each, looks in self._seen.items() if self._of(each)}, now
            self._seen.setdefault(work, {})[user] = now

    def leave(self, work: str, user: str) -> None:
        with self._lock:
            self._seen.get(work, {}).pop(user, None)

    def of(self, work: str) -> list[str]:
        with self._lock:
            return self._of(work)

    def viewed_by(self, user: str) -> list[str]:
        return [work for work, viewer in self.current() if viewer == user]

    def current(self) -> list[tuple[str, str]]:
        """Each look's work and user."""
        with self._lock:
            return [(work, user) for work in sorted(self._seen) for user in self._of(work)]

    def _of(self, work: str) -> list[str]:
        since = self._clock() - self.SECONDS
        return sorted(user for user, at in self._seen.get(work, {}).items() if at > since)
