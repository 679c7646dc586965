from dataclasses import dataclass
from typing import Any

from memorytalk.base.repositories import Identity
from memorytalk.base.values.sources import Tip


@dataclass(frozen=True, kw_only=True)
class SentEvent:
    """One of `agents.reading.events`, by its class's name."""

    kind: str
    fields: dict[str, Any]
    # Which of the request's places it was spoken in. With none, it has the request's own work and repository.
    place: int | None = None


@dataclass(frozen=True, kw_only=True)
class SentPlace:
    """Where a part of a laptop's conversation was spoken."""

    work: str | None = None
    repository: Identity | None = None


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    """What a project keeps out of its sources. A laptop sends nothing from the history of that."""

    everything: bool
    # Patterns as in `.gitignore`.
    paths: list[str]


@dataclass(frozen=True, kw_only=True)
class ReadPosition:
    """Where a project's repository has been read up to."""

    project: str
    # False if it is turned off, or the server reads a clone of its own that is not behind.
    is_wanted: bool
    # The newest commit that the server has seen. A clone that is behind it sends nothing.
    tip: Tip | None
    # The commit to go on from. None if everything must be sent.
    commit: str | None
    exclude: list[str]
