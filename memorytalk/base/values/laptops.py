from dataclasses import dataclass
from typing import Any

from memorytalk.base.repositories import Identity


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
class Reading:
    """Where a project's repository has been read up to."""

    project: str
    # False if it is turned off, or the server reads a clone of its own.
    is_wanted: bool
    commit: str | None
    exclude: list[str]
