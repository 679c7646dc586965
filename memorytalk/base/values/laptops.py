"""These values pass between a laptop and the server."""

from dataclasses import dataclass
from typing import Any

from memorytalk.base.repositories import Identity
from memorytalk.base.values.sources import Tip


@dataclass(frozen=True, kw_only=True)
class SentEvent:
    """This is one transcript event. `kind` is the name of its class in `agents.reading.events`."""

    kind: str
    fields: dict[str, Any]
    # An index into the request's places. If it is null, the request's own work and repository apply.
    place: int | None = None


@dataclass(frozen=True, kw_only=True)
class SentPlace:
    """This is the work and the repository in which a part of a laptop's conversation took place."""

    work: str | None = None
    repository: Identity | None = None


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    """A project excludes these paths from its sources, so a laptop sends nothing from their history."""

    everything: bool
    # Patterns as in `.gitignore`.
    paths: list[str]


@dataclass(frozen=True, kw_only=True)
class ReadPosition:
    """This tells a laptop how far the server has read a project's repository."""

    project: str
    # False if learning is turned off, or the server reads a clone of its own that is not behind.
    is_wanted: bool
    # The newest commit that the server has seen. A clone that is behind it sends nothing.
    tip: Tip | None
    # The commit to go on from. None if everything must be sent.
    commit: str | None
    exclude: list[str]
