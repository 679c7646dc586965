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
    # An upload has a list of `SentPlace` values beside its events, and this is an index into that list. If it is null,
    # the event belongs to the work and the repository that the upload as a whole names.
    place: int | None = None


@dataclass(frozen=True, kw_only=True)
class SentPlace:
    """A place is the work and the repository in which a part of a laptop's conversation ran."""

    work: str | None = None
    repository: Identity | None = None


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    """A project excludes these paths from its sources, so a laptop sends nothing from their history."""

    # True if the project's sources are turned off altogether.
    everything: bool
    # Patterns as in `.gitignore`.
    paths: list[str]


@dataclass(frozen=True, kw_only=True)
class ReadPosition:
    """A read position tells a laptop how far the server has indexed a project's repository."""

    project: str
    # Whether the laptop should send sources. It should not if indexing is turned off for the project, or if the server
    # has an up-to-date clone of its own.
    is_wanted: bool
    # The newest commit that the server has seen. A clone that is behind it sends nothing.
    tip: Tip | None
    # The commit to go on from. None if everything must be sent.
    commit: str | None
    # The paths that must not be sent, as in `LeftOut.paths`.
    exclude: list[str]
