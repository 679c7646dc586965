"""Who writes the example."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from memorytalk.client import Client
from memorytalk.errors import PlatformFailure

_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Team:
    # Whoever runs the demo. What is private must be theirs, or they would not see it.
    you: Client
    dev: Client
    reviewer: Client

    @classmethod
    def around(cls, you: Client) -> "Team":
        def add(name: str, display_name: str) -> Client:
            you.users.add(name, display_name=display_name, email=f"{name}@example.com")
            return Client(home=you.connection.home.path, user=name)

        return cls(you, add("example-dev", "Example developer"), add("example-reviewer", "Example reviewer"))


def wait_until(condition: Callable[[], object], what: str) -> None:
    """For what the server does in the background."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise PlatformFailure(f"The example gave up waiting for {what}.", hint="See `memory.talk server logs`.")
        time.sleep(0.2)
