"""These values pass between a laptop and the server.

A laptop is a user's own machine, whose agents use a server on another machine. A work is one of the team's tasks.
"""

from dataclasses import dataclass
from typing import Any

from memorytalk.base.repositories import Identity
from memorytalk.base.values.sources import Tip


@dataclass(frozen=True, kw_only=True)
class SentEvent:
    """A laptop sends each event of a transcript in this form.

    `kind` is the name of its class in `agents.reading.events`.
    """

    kind: str
    fields: dict[str, Any]
    # An index into the request's places. If it is null, the request's own work and repository apply.
    place: int | None = None


@dataclass(frozen=True, kw_only=True)
class SentPlace:
    """A place is the work and the repository in which a part of a laptop's conversation ran."""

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
    """A read position tells a laptop how far the server has indexed a project's repository."""

    project: str
    # False if indexing is turned off for the project, or the server reads a clone of its own that is not behind.
    is_wanted: bool
    # The newest commit that the server has seen. A clone that is behind it sends nothing.
    tip: Tip | None
    # The commit to go on from. None if everything must be sent.
    commit: str | None
    exclude: list[str]
