"""Define the events that a reader produces from a transcript. They are the same for every agent."""

from dataclasses import dataclass
from typing import Literal

Ending = Literal["completed", "interrupted", "error"]


@dataclass(frozen=True)
class TurnStarted:
    at_ns: int


@dataclass(frozen=True)
class TurnEnded:
    at_ns: int
    reason: Ending


@dataclass(frozen=True)
class Said:
    at_ns: int
    role: Literal["human", "assistant"]
    text: str


@dataclass(frozen=True)
class ToolCalled:
    at_ns: int
    call: str
    name: str
    arguments: str


@dataclass(frozen=True)
class ToolReturned:
    at_ns: int
    call: str
    output: str
    failed: bool


@dataclass(frozen=True)
class TokensUsed:
    """This event counts tokens that no earlier event has counted. `input` includes cache reads and cache writes."""

    at_ns: int
    model: str
    input: int
    output: int
    cache_read: int
    cache_creation: int


@dataclass(frozen=True)
class Moved:
    """The events that follow happened in this working directory.

    A reader yields it for every record that names a directory. `read_batch` passes it on only when the directory has
    changed, just before the next event and with that event's time.
    """

    at_ns: int
    directory: str


Event = Moved | TurnStarted | TurnEnded | Said | ToolCalled | ToolReturned | TokensUsed


def starts_turn(event: Event) -> bool:
    return isinstance(event, TurnStarted) or (isinstance(event, Said) and event.role == "human")
