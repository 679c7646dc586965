from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class SentEvent:
    """One of `agents.reading.events`, by its class's name."""

    kind: str
    fields: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """Where a project's repository has been read up to."""

    project: str
    # False if it is turned off, or the server reads a clone of its own.
    is_wanted: bool
    commit: str | None
    exclude: list[str]
