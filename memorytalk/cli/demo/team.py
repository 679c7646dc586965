"""Create the made-up users who write the example, and wait for the server's background jobs."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from memorytalk.client import Client
from memorytalk.errors import PlatformFailure

_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Team:
    """A team has an API client for each of the example's three users."""

    # The person who runs the demo. Private examples must be written as this user, or the person would not see them.
    you: Client
    dev: Client
    reviewer: Client

    @classmethod
    def around(cls, you: Client) -> "Team":
        """Add the two made-up users, and return the team that they form with `you`."""

        def add(name: str, display_name: str) -> Client:
            you.users.add(name, display_name=display_name, email=f"{name}@example.com")
            return Client(home=you.connection.home.path, user=name)

        return cls(you, add("example-dev", "Example developer"), add("example-reviewer", "Example reviewer"))


def wait_until(condition: Callable[[], object], what: str) -> None:
    """Poll until the condition is true. `what` names the awaited event in the error that a timeout raises."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise PlatformFailure(f"The example gave up waiting for {what}.", hint="See `memory.talk server logs`.")
        time.sleep(0.2)
