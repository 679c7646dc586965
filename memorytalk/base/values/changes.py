from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.works import WorkletState

Topic = Literal["reset", "metas", "works", "worklets", "inbox", "trace", "memories", "users", "system"]


@dataclass(frozen=True, kw_only=True)
class Change:
    """Says what to read again. All who listen get the same, so it holds no text. Only `topic` is always set."""

    topic: Topic
    work: str | None = None
    worklet: str | None = None
    state: WorkletState | None = None
    layer: str | None = None
    path: str | None = None
    sha: str | None = None


@dataclass(frozen=True, kw_only=True)
class ChangeEvent:
    """A change, with the id from which a stream goes on after it."""

    id: str
    change: Change
