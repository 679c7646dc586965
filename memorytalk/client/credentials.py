"""`credentials.json` stores the tokens that `memory.talk login` received, by server and user."""

import json
from typing import Any

from memorytalk.base.files import write_atomically
from memorytalk.base.home import Home


class Credentials:
    """This class reads and writes the saved sign-ins for one server."""

    def __init__(self, home: Home, server: str) -> None:
        self._file = home.path / "credentials.json"
        self._server = server

    @classmethod
    def remembered_server(cls, home: Home) -> str:
        """Return the server of the latest sign-in that has not been signed out, or "" if there is none."""
        servers = cls(home, server="")._load()  # `_load` returns the entries of all servers.
        return next((url for url, entry in reversed(servers.items()) if entry.get("current")), "")

    @property
    def current(self) -> str | None:
        """Return the user who signed in to this server last."""
        user: str | None = self._load().get(self._server, {}).get("current")
        return user

    def token(self, user: str | None) -> str | None:
        token: str | None = self._load().get(self._server, {}).get("tokens", {}).get(user or self.current)
        return token

    def save(self, user: str, token: str | None) -> None:
        """Save a user's token and make them the current user. A token of None signs them out."""
        servers = self._load()
        entry = servers.pop(self._server, {})
        servers[self._server] = entry  # Move it to the end, where `remembered_server` looks first.
        tokens = {name: each for name, each in (entry.get("tokens", {}) | {user: token}).items() if each}
        current = user if token else entry.get("current")
        entry.update(tokens=tokens, current=current if current in tokens else None)
        write_atomically(self._file, json.dumps(servers, indent=2, ensure_ascii=False))

    def _load(self) -> dict[str, Any]:
        try:
            servers = json.loads(self._file.read_bytes())
            return {url: entry for url, entry in servers.items() if isinstance(entry.get("tokens"), dict)}
        except (OSError, ValueError, AttributeError):
            return {}
