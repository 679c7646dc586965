"""Hashing passwords, and slowing down those who guess."""

import base64
import hashlib
import hmac
import math
import re
import secrets
import threading
import time
import unicodedata
from collections.abc import Callable

from memorytalk.base.phrases import Phrase
from memorytalk.errors import Invalid, RateLimited

SHORTEST, LONGEST = 6, 1024
_COST = (2**14, 8, 5)  # scrypt's N, r and p: 16 MB a hash.
_hashing = threading.Semaphore(2)  # A flood of sign-ins must not take the machine's memory.
# As memorytalk 5.2 stores one: a salt and a digest in base64, at a lower cost, of the password exactly as typed.
_CARRIED = re.compile(r"scrypt\$([A-Za-z0-9+/]{22}==)\$([A-Za-z0-9+/]{86}==)")


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise Invalid(
            Phrase("account.password_length", "A password needs {} to {} characters.", SHORTEST, LONGEST),
            hint="Choose another.",
        )
    return renewed_hash(password)


def renewed_hash(password: str) -> str:
    """Of a password that is in use, whatever its length."""
    salt = secrets.token_hex(16)
    return "$".join(["scrypt", *map(str, _COST), salt, _scrypt(password, salt, *_COST)])


def is_carried(stored: str | None) -> bool:
    return _CARRIED.fullmatch(stored or "") is not None


def password_matches(password: str, stored: str | None) -> bool:
    if stored is None:
        _scrypt(password, "00", *_COST)  # Take as long, so the time does not tell which names exist.
        return False
    if carried := _CARRIED.fullmatch(stored):
        old_salt, old_digest = map(base64.b64decode, carried.groups())
        with _hashing:
            return hmac.compare_digest(hashlib.scrypt(password.encode(), salt=old_salt, n=2**14, r=8, p=1), old_digest)
    _, n, r, p, salt, digest = stored.split("$")
    return hmac.compare_digest(_scrypt(password, salt, int(n), int(r), int(p)), digest)


def _scrypt(password: str, salt: str, n: int, r: int, p: int) -> str:
    typed = unicodedata.normalize("NFKC", password).encode()
    with _hashing:
        return hashlib.scrypt(typed, salt=bytes.fromhex(salt), n=n, r=r, p=p, dklen=32).hex()


_PASSWORDS = Phrase("noun.passwords", "passwords")


class Throttle:
    """Allows a few wrong guesses a minute for each name, and a few more for each address."""

    WINDOW_SECONDS = 60
    PER_NAME, PER_ADDRESS = 5, 30

    def __init__(self, clock: Callable[[], float] = time.monotonic, *, guesses: Phrase = _PASSWORDS) -> None:
        self._clock, self._guesses = clock, guesses
        self._lock = threading.Lock()
        self._attempts: list[tuple[float, str, str]] = []

    def attempt(self, name: str, address: str) -> None:
        """Counts before the password is checked, so that guesses sent together all count."""
        with self._lock:
            now = self._clock()
            self._attempts = [attempt for attempt in self._attempts if attempt[0] > now - self.WINDOW_SECONDS]
            by_name = [at for at, who, _ in self._attempts if who == name]
            by_address = [at for at, _, where in self._attempts if where == address]
            for times, allowed in ((by_name, self.PER_NAME), (by_address, self.PER_ADDRESS)):
                if len(times) >= allowed:
                    wait = math.ceil(times[0] + self.WINDOW_SECONDS - now)
                    raise RateLimited(
                        Phrase("account.too_many_guesses", "Too many wrong {}.", self._guesses),
                        hint=f"Try again in {wait} seconds.",
                    )
            self._attempts.append((now, name, address))

    def succeeded(self, name: str) -> None:
        with self._lock:
            self._attempts = [attempt for attempt in self._attempts if attempt[1] != name]
