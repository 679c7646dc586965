"""Times on the wire and in stores: UTC, to the second, ending in Z, so that they sort as text."""

import time


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
