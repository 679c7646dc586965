"""Issue and redeem the single-use codes in sign-in links. They live only in memory, so a restart revokes them."""

import secrets
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from memorytalk.base.phrases import Phrase
from memorytalk.errors import Unauthorized
from memorytalk.users.keys import hash_token
from memorytalk.users.passwords import Throttle

LINK_SECONDS = 10 * 60


class _Link(NamedTuple):
    user: str
    expires_at: float


class Links:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._throttle = Throttle(clock, guesses=Phrase("noun.sign_in_links", "sign-in links"))
        self._by_hash: dict[str, _Link] = {}

    def issue(self, user: str) -> str:
        # The code is hex, not base64, because a terminal would leave a final `-` out of the link.
        code, now = secrets.token_hex(20), self._clock()
        with self._lock:
            self._by_hash = {digest: link for digest, link in self._by_hash.items() if link.expires_at > now}
            self._by_hash[hash_token(code)] = _Link(user, now + LINK_SECONDS)
        return code

    def redeem(self, code: str, *, address: str) -> str:
        """Use up the code, and return the name of the user whom it signs in."""
        digest = hash_token(code)
        self._throttle.attempt(digest, address)
        with self._lock:
            link = self._by_hash.pop(digest, None)
        if link is None or link.expires_at <= self._clock():
            raise Unauthorized(
                Phrase("account.link_expired", "This sign-in link is used or expired."),
                hint="Run `memory.talk open` for a new one.",
            )
        self._throttle.succeeded(digest)
        return link.user

    def revoke(self, user: str) -> None:
        with self._lock:
            self._by_hash = {digest: link for digest, link in self._by_hash.items() if link.user != user}
