"""`laptop.json` stores the server that this machine's hooks call, their key, and the connected agents."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from memorytalk.base.files import write_atomically

if TYPE_CHECKING:
    from memorytalk.base.repositories import Identity

_FILE = "laptop.json"
# After `logout` the link has no token, and is saved here instead, so that the next sign-in finds the agents' limits.
_SIGNED_OUT_FILE = "signed-out.json"


class ServerLink(NamedTuple):
    """The content of `laptop.json`. This is a named tuple, because importing `dataclasses` would delay every hook."""

    server: str
    user: str
    token: str
    # Each connected agent, with the addresses (clones and remotes) of the only projects whose activity may be sent. An
    # empty list means that there is no limit.
    agents: dict[str, list[str]]

    @classmethod
    def read(cls, home: Path, file: str = _FILE) -> Self | None:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((home / file).read_bytes()))
        return None

    @classmethod
    def read_even_if_signed_out(cls, home: Path) -> Self | None:
        return cls.read(home) or cls.read(home, _SIGNED_OUT_FILE)

    def save(self, home: Path) -> None:
        file, outdated_file = (_FILE, _SIGNED_OUT_FILE) if self.token else (_SIGNED_OUT_FILE, _FILE)
        write_atomically(home / file, json.dumps(self._asdict(), indent=2))
        (home / outdated_file).unlink(missing_ok=True)

    @staticmethod
    def remove(home: Path) -> None:
        for file in (_FILE, _SIGNED_OUT_FILE):
            (home / file).unlink(missing_ok=True)

    def covers(self, agent: str, repository: "Identity | None") -> bool:
        """Return whether the agent's activity in this repository may be sent to the server."""
        allowed_addresses = self.agents.get(agent)
        if not allowed_addresses:
            return True
        return repository is not None and not {repository.clone, *repository.remotes}.isdisjoint(allowed_addresses)
