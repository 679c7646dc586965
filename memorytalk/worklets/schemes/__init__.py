"""What each URI scheme opens. A package adds one through the `memorytalk.schemes` entry point, as ours do."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Protocol

from memorytalk.base.shipped import PACKAGE
from memorytalk.base.values.works import SchemeInfo
from memorytalk.worklets.uris import Uri

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opening:
    """What a scheme is given to plan with."""

    uri: Uri
    workspace: Path
    # The worklet's own folder, for the files that its program needs. It may not exist yet.
    folder: Path
    # The conversation to go on with, when an agent is started again.
    resume: str | None = None
    # Our package, or the part of it that a host has. Like the other paths, it is on the machine of `uri.system`.
    package: Path = PACKAGE


@dataclass(frozen=True)
class Program:
    """Runs in tmux. `argv` never passes through a shell unquoted."""

    argv: Sequence[str]
    cwd: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    # tmux can lose the output of a program that ends at once, unless a shell stays a moment after it.
    lingers: bool = True


@dataclass(frozen=True)
class Page:
    url: str


class Scheme(Protocol):
    protocols: tuple[str, ...]
    description: str

    def open(self, opening: Opening) -> Program | Page:
        """Say what to run or show, or raise `BadUri`. Starts nothing itself."""


class AnyCommand:
    protocols: tuple[str, ...] = ()
    description = "Any other scheme runs the command of that name: in a directory, or on a file"

    def open(self, opening: Opening) -> Program:
        command, path = opening.uri.scheme, opening.uri.path(opening.workspace)
        if opening.uri.system.is_folder(path):
            return Program([command], path)
        return Program([command, str(path)], path.parent)


class Schemes:
    def __init__(self, agents: Mapping[str, Scheme]) -> None:
        self._agents, self._by_name = agents, dict(agents)
        for entry in sorted(entry_points(group="memorytalk.schemes"), key=lambda entry: entry.name):
            try:
                scheme = entry.load()()
                _describe(entry.name, scheme)  # One that lacks a member must not break the others later.
                self._by_name[entry.name] = scheme
            except Exception:
                log.exception("Scheme %s could not be loaded and is left out", entry.name)
        self._by_name["default"] = AnyCommand()

    def serving(self, protocol: str) -> Scheme:
        return next((s for s in self._by_name.values() if protocol in s.protocols), self._by_name["default"])

    def describe(self) -> list[SchemeInfo]:
        return [
            _describe(name, scheme, agent=scheme is self._agents.get(name)) for name, scheme in self._by_name.items()
        ]


def _describe(name: str, scheme: Scheme, *, agent: bool = False) -> SchemeInfo:
    return SchemeInfo(name=name, protocols=list(scheme.protocols), description=scheme.description, agent=agent)
