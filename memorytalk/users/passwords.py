"""Hash and verify passwords, and rate-limit wrong guesses."""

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
from typing import NamedTuple

from memorytalk.base.phrases import Phrase
from memorytalk.errors import Invalid, RateLimited

MIN_LENGTH, MAX_LENGTH = 6, 1024
_COST = (2**14, 8, 5)  # These are scrypt's N, r and p. Each hash takes 16 MB of memory.
_hashing_slots = threading.Semaphore(2)  # A flood of sign-ins must not take the machine's memory.
# This is the format of memorytalk 5.2: a salt and a digest in base64. It uses a lower cost, and hashes the password
# without Unicode normalization.
_IMPORTED_HASH = re.compile(r"scrypt\$([A-Za-z0-9+/]{22}==)\$([A-Za-z0-9+/]{86}==)")


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Invalid(
            Phrase("account.password_length", "A password needs {} to {} characters.", MIN_LENGTH, MAX_LENGTH),
            hint="Choose another.",
        )
    return renewed_hash(password)


def renewed_hash(password: str) -> str:
    """Hash a password without checking its length, so that the hash of an existing password can be upgraded."""
    salt = secrets.token_hex(16)
    return "$".join(["scrypt", *map(str, _COST), salt, _scrypt(password, salt, *_COST)])


def is_imported_hash(stored: str | None) -> bool:
    """Return whether the hash was imported from memorytalk 5.2, and so should be upgraded."""
    return _IMPORTED_HASH.fullmatch(stored or "") is not None


def password_matches(password: str, stored: str | None) -> bool:
    if stored is None:
        # Hash anyway, so that timing does not reveal which users exist.
        dummy_salt = "00"
        _scrypt(password, dummy_salt, *_COST)
        return False
    if imported := _IMPORTED_HASH.fullmatch(stored):
        old_salt, old_digest = map(base64.b64decode, imported.groups())
        with _hashing_slots:
            return hmac.compare_digest(hashlib.scrypt(password.encode(), salt=old_salt, n=2**14, r=8, p=1), old_digest)
    _, n, r, p, salt, digest = stored.split("$")
    return hmac.compare_digest(_scrypt(password, salt, int(n), int(r), int(p)), digest)


def _scrypt(password: str, salt: str, n: int, r: int, p: int) -> str:
    normalized = unicodedata.normalize("NFKC", password).encode()
    with _hashing_slots:
        return hashlib.scrypt(normalized, salt=bytes.fromhex(salt), n=n, r=r, p=p, dklen=32).hex()


_PASSWORDS = Phrase("noun.passwords", "passwords")


class _Attempt(NamedTuple):
    at: float
    name: str
    address: str


class Throttle:
    """A throttle limits the wrong guesses in a minute, both for each name and for each client address."""

    WINDOW_SECONDS = 60
    PER_NAME, PER_ADDRESS = 5, 30

    def __init__(self, clock: Callable[[], float] = time.monotonic, *, guesses: Phrase = _PASSWORDS) -> None:
        self._clock, self._guesses = clock, guesses
        self._lock = threading.Lock()
        self._attempts: list[_Attempt] = []

    def attempt(self, name: str, address: str) -> None:
        """Count an attempt, or raise `RateLimited`.

        Call this before checking the password, so that concurrent guesses are all counted.
        """
        with self._lock:
            now = self._clock()
            self._attempts = [attempt for attempt in self._attempts if attempt.at > now - self.WINDOW_SECONDS]
            times_for_name = [attempt.at for attempt in self._attempts if attempt.name == name]
            times_for_address = [attempt.at for attempt in self._attempts if attempt.address == address]
            for times, limit in ((times_for_name, self.PER_NAME), (times_for_address, self.PER_ADDRESS)):
                if len(times) >= limit:
                    seconds_to_wait = math.ceil(times[0] + self.WINDOW_SECONDS - now)
                    raise RateLimited(
                        Phrase("account.too_many_guesses", "Too many wrong {}.", self._guesses),
                        hint=f"Try again in {seconds_to_wait} seconds.",
                    )
            self._attempts.append(_Attempt(now, name, address))

    def succeeded(self, name: str) -> None:
        """Forget the attempts for a name, because the last guess was right."""
        with self._lock:
            self._attempts = [attempt for attempt in self._attempts if attempt.name != name]
