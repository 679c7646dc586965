"""These values report on syncing the metas with a git remote.

The metas are the git repository of the team's knowledge. Each entry is an object, and its type is its layer. A home is
one installation of the server.
"""

from dataclasses import dataclass, field

from memorytalk.base.values.metas import Problem


@dataclass(frozen=True, kw_only=True)
class Clash:
    """Local and incoming changes to this object conflicted. `outcome` says how both were preserved."""

    layer: str
    path: str
    outcome: str


@dataclass(frozen=True, kw_only=True)
class HeldBack:
    """An incoming commit had files that memory.talk refuses, such as an oversized file or a broken layer definition.

    Those files stay on the remote, and the commit's other files were merged.
    """

    sha: str
    author: str
    subject: str
    cause: str


@dataclass(frozen=True, kw_only=True)
class SyncReport:
    # The remote's URL, without any credentials.
    remote: str
    # How many commits came in.
    merged: int = 0
    pushed: bool = False
    clashes: list[Clash] = field(default_factory=list)
    held_back: list[HeldBack] = field(default_factory=list)
    # These local objects are invalid for their layer (their type), so they are not given to agents.
    unfit: list[Problem] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SyncInfo:
    remote: str | None
    # 0 when it syncs only on request.
    every_seconds: int
    # The three fields below describe the last attempt since the server started.
    date: str | None = None
    report: SyncReport | None = None
    error: str | None = None
