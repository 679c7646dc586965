"""`laptop.json`: the server that this machine's hooks talk to, with their key."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from memorytalk.base.files import write_atomically

if TYPE_CHECKING:
    from memorytalk.base.repositories import Identity

_FILE = "laptop.json"


class ServerLink(NamedTuple):
    """A hook reads this before it can connect, and importing `dataclasses` would hold that up."""

    server: str
    user: str
    token: str
    # Each connected agent, with the addresses of the projects that it is kept to. With none, it is kept to none.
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
        allowed = self.agents.get(agent)
        return not allowed or (
            repository is not None and not {repository.clone, *repository.remotes}.isdisjoint(allowed)
        )
