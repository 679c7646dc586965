from dataclasses import dataclass, field

from memorytalk.base.values.metas import Problem


@dataclass(frozen=True, kw_only=True)
class Clash:
    """Changes from both sides that did not fit together, and how both were kept."""

    layer: str
    path: str
    outcome: str


@dataclass(frozen=True, kw_only=True)
class HeldBack:
    """An incoming commit with files that no home can hold. They stay on the remote, and its other files came in."""

    sha: str
    author: str
    subject: str
    cause: str


@dataclass(frozen=True, kw_only=True)
class SyncReport:
    # Without any credentials that its URL holds.
    remote: str
    # How many commits came in.
    merged: int = 0
    pushed: bool = False
    clashes: list[Clash] = field(default_factory=list)
    held_back: list[HeldBack] = field(default_factory=list)
    # Every object here that does not fit its layer, and so is not recalled.
    unfit: list[Problem] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SyncInfo:
    remote: str | None
    # 0 when it syncs only on request.
    every_seconds: int
    # Of the last attempt since the server started.
    date: str | None = None
    report: SyncReport | None = None
    error: str | None = None
