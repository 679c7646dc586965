"""These values are the events of the `/api/events` stream."""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.works import WorkletState

# `reset` tells a listener to fetch everything again, because the changes that it missed cannot be listed.
Topic = Literal["reset", "metas", "works", "worklets", "inbox", "trace", "memories", "users", "system"]


@dataclass(frozen=True, kw_only=True)
class Change:
    """A change tells a listener what to fetch again.

    Every listener gets the same events, so they contain no text. Only `topic` is always set.
    """

    topic: Topic
    work: str | None = None
    worklet: str | None = None
    state: WorkletState | None = None
    layer: str | None = None
    path: str | None = None
    sha: str | None = None


@dataclass(frozen=True, kw_only=True)
class ChangeEvent:
    """An event pairs a change with an id, from which a stream can be resumed."""

    id: str
    change: Change
