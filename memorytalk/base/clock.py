"""Format the times that the API and the stores use. They are in UTC and end in Z, so they sort as text."""

import time
from collections.abc import Callable
from datetime import UTC, datetime


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def nanoseconds(stamp: str) -> int:
    """Turn a timestamp back into nanoseconds since 1970."""
    return int(datetime.fromisoformat(stamp).timestamp()) * 10**9


def instant(moment: datetime | None = None) -> str:
    """Format a time in UTC to the millisecond, as the Open Memory Protocol requires."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def poll_until(condition: Callable[[], object], seconds: float) -> bool:
    """Poll a condition until it is true. Return False if the time runs out first."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
