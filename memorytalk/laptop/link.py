"""`laptop.json` stores the server that this machine's hooks call, their key, and the connected agents."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from memorytalk.base.files import write_atomically

if TYPE_CHECKING:
    from memorytalk.base.repositories import Identity

_FILE = "laptop.json"


class ServerLink(NamedTuple):
    """The content of `laptop.json`. This is a named tuple, because importing `dataclasses` would delay every hook."""

    server: str
    user: str
    token: str
    # Each connected agent, with the addresses (clones and remotes) of the only projects whose activity may be sent. An
    # empty list means that there is no limit.
    agents: dict[str, list[str]]

    @classmethod
    def read(cls, home: Path) -> Self | None:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((home / _FILE).read_bytes()))
        return None

    def save(self, home: Path) -> None:
        write_atomically(home / _FILE, json.dumps(self._asdict(), indent=2))

    @staticmethod
    def remove(home: Path) -> None:
        (home / _FILE).unlink(missing_ok=True)

    def covers(self, agent: str, repository: "Identity | None") -> bool:
        """Return whether the agent's activity in this repository may be sent to the server."""
        allowed_addresses = self.agents.get(agent)
        if not allowed_addresses:
            return True
        return repository is not None and not {repository.clone, *repository.remotes}.isdisjoint(allowed_addresses)
