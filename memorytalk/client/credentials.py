"""`credentials.json`: the tokens that `memory.talk login` was given, by server and user."""

import json
from typing import Any

from memorytalk.base.files import write_atomically
from memorytalk.base.home import Home


class Credentials:
    def __init__(self, home: Home, server: str) -> None:
        self._file, self._server = home.path / "credentials.json", server

    @classmethod
    def remembered_server(cls, home: Home) -> str:
        """The one that was last signed in to, and not out of."""
        servers = cls(home, "")._load()
        return next((url for url, entry in reversed(servers.items()) if entry.get("current")), "")

    @property
    def current(self) -> str | None:
        """Who signed in last."""
        user: str | None = self._load().get(self._server, {}).get("current")
        return user

    def token(self, user: str | None) -> str | None:
        token: str | None = self._load().get(self._server, {}).get("tokens", {}).get(user or self.current)
        return token

    def save(self, user: str, token: str | None) -> None:
        """None forgets the user's token."""
        servers = self._load()
        entry = servers[self._server] = servers.pop(self._server, {})
        tokens = {name: kept for name, kept in (entry.get("tokens", {}) | {user: token}).items() if kept}
        current = user if token else entry.get("current")
        entry.update(tokens=tokens, current=current if current in tokens else None)
        write_atomically(self._file, json.dumps(servers, indent=2, ensure_ascii=False))

    def _load(self) -> dict[str, Any]:
        try:
            servers = json.loads(self._file.read_bytes())
            return {url: entry for url, entry in servers.items() if isinstance(entry.get("tokens"), dict)}
        except (OSError, ValueError, AttributeError):
            return {}
