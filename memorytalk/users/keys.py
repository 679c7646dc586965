"""Issue, find and revoke bearer tokens. Only their hashes are stored, so a stolen store signs nobody in."""

import hashlib
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, fields

from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.ids import resolve_id
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import checked_line
from memorytalk.base.values.users import Key, KeyKind, NewKey
from memorytalk.users.stores import AccountStore, StoredKey

SESSION_SECONDS = 30 * 24 * 3600


class Keys:
    """Manage the keys. A key is the stored record of one bearer token: its hash, its user and its kind."""

    def __init__(self, store: AccountStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        # Every request looks up a key, and only this process changes them, so all are cached.
        self._by_hash = {key.token_hash: key for key in store.load_keys()}
        self.revoke_where(_is_expired)

    def find(self, token: str) -> Key | None:
        key = self._by_hash.get(hash_token(token))
        return None if key is None or _is_expired(key) else key

    def is_valid(self, key_id: str) -> bool:
        """Return whether the key exists and has not expired.

        This does not take the lock, because a writer holds the lock while it waits for the database.
        """
        return any(key.id == key_id and not _is_expired(key) for key in list(self._by_hash.values()))

    def can_sign_in(self, user: str) -> bool:
        return any(key.user == user and key.kind in ("session", "personal") for key in list(self._by_hash.values()))

    def issue(
        self, user: str, kind: KeyKind, *, tool: str | None = None, work: str | None = None, worklet: str | None = None
    ) -> NewKey:
        """Create a key without checking permissions. The result holds the only copy of its token."""
        self.revoke_where(_is_expired)  # Otherwise expired sessions would pile up until the next restart.
        token = f"mtk_{secrets.token_urlsafe(32)}"
        key = Key(
            id=f"key_{secrets.token_hex(6)}",
            user=user,
            kind=kind,
            created_at=timestamp(),
            expires_at=timestamp(time.time() + SESSION_SECONDS) if kind == "session" else None,
            tool=tool,
            work=work,
            worklet=worklet,
        )
        stored = StoredKey(**asdict(key), token_hash=hash_token(token))
        with self._lock:
            self._store.save_key(stored)
            self._by_hash[stored.token_hash] = stored
        return NewKey(**asdict(key), token=token)

    def create(self, *, tool: str | None, by: Actor) -> NewKey:
        """Create a personal key for the actor, or a restricted key if a `tool` is named."""
        require(by, Permission.MANAGE_KEYS)
        if tool is None:
            return self.issue(by.name, "personal")
        return self.issue(
            by.name, "tool", tool=checked_line(tool, Phrase("field.tool_name", "tool's name"), required=True)
        )

    def create_for_hooks(self, machine: str, *, by: Actor) -> NewKey:
        """Create the key with which the hooks on the actor's own machine call the server."""
        require(by, Permission.MANAGE_KEYS)
        return self.issue(
            by.name, "hook", tool=checked_line(machine, Phrase("field.machine_name", "machine's name"), required=True)
        )

    def visible_to(self, actor: Actor) -> list[Key]:
        with self._lock:
            keys = [
                key for key in self._by_hash.values() if may(actor, Permission.MANAGE_USERS) or key.user == actor.name
            ]
        return sorted((_public(key) for key in keys if not _is_expired(key)), key=lambda key: (key.created_at, key.id))

    def revoke(self, key_id: str, *, by: Actor) -> None:
        require(by, Permission.MANAGE_KEYS)
        ids = (key.id for key in self.visible_to(by))
        key_id = resolve_id(key_id, ids, Phrase("noun.key", "key"), hint="See `memory.talk key list`.")
        self.revoke_where(lambda key: key.id == key_id)

    def revoke_where(self, matches: Callable[[Key], bool]) -> None:
        with self._lock:
            for key in [key for key in self._by_hash.values() if matches(key)]:
                self._store.delete_key(key.id)
                del self._by_hash[key.token_hash]


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _is_expired(key: Key) -> bool:
    return key.expires_at is not None and key.expires_at <= timestamp()


def _public(key: StoredKey) -> Key:
    return Key(**{field.name: getattr(key, field.name) for field in fields(Key)})
