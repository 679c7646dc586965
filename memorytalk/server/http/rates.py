"""Limit how many requests each key may make in a minute."""

import math
import time
from collections import deque
from collections.abc import Callable

from memorytalk.errors import RateLimited

_WINDOW_SECONDS = 60


class TooOften(RateLimited):
    def __init__(self, per_minute: int, seconds: int) -> None:
        super().__init__(f"This key may make {per_minute:,} requests a minute.", hint=f"Try again in {seconds} s.")
        self.headers = {"Retry-After": str(seconds)}


class RateLimit:
    """Count each key's requests over a sliding minute. If `per_minute` is 0, there is no limit.

    Only the event loop calls this class, so it needs no lock.
    """

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._admitted: dict[str, deque[float]] = {}

    def count(self, key: str) -> None:
        """Count a request, or raise `TooOften`. A refused one is not counted, so retrying does not prolong the wait."""
        if not self._per_minute:
            return
        now = self._clock()
        if key not in self._admitted:  # Drop idle keys whenever a new one appears, so that the table stays small.
            self._admitted = {k: times for k, times in self._admitted.items() if times[-1] > now - _WINDOW_SECONDS}
        request_times = self._admitted.setdefault(key, deque(maxlen=self._per_minute))
        if len(request_times) == self._per_minute and (wait_seconds := request_times[0] + _WINDOW_SECONDS - now) > 0:
            raise TooOften(self._per_minute, math.ceil(wait_seconds))
        request_times.append(now)
