"""Control how other applications, such as chat apps, may call the server.

Two environment variables do so. OMP_API_KEY is a fixed, restricted key that acts for `admin`, and
MEMORY_TALK_RATE_LIMIT is the number of requests that one key may make in a minute.
"""

import os
from hmac import compare_digest

from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.settings import Settings
from memorytalk.server.http.rates import RateLimit


class ToolAccess:
    def __init__(self, settings: Settings) -> None:
        self._key = os.fsencode(settings.environment.get("OMP_API_KEY", "").strip())
        self.rate_limit = RateLimit(settings.number("RATE_LIMIT", 0))

    def holder(self, token: str) -> Actor | None:
        """Return the actor for the OMP_API_KEY key, or None if the token is not that key."""
        # Headers arrive decoded as Latin-1, so this gives back the bytes that were sent.
        if self._key and compare_digest(token.encode("latin-1"), self._key):
            return Actor(ADMIN, proof="tool", key="OMP_API_KEY")
        return None
