"""Decide what each URI scheme opens.

In the names here, a *protocol* is the part of a URI before the colon, and a `Scheme` is the plug-in that opens one or
more protocols. A package adds a plug-in through the `memorytalk.schemes` entry point, as `bash` and `web` do.

What is opened is called a *worklet*: an agent, a shell, another program or a web page.
"""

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
    """An opening holds what a scheme needs to know in order to plan a worklet."""

    uri: Uri
    workspace: Path
    # The program's files go in this folder, which is the worklet's own. It may not exist yet.
    folder: Path
    # A restarted agent resumes this conversation.
    resume: str | None = None
    # This is the folder of the `memorytalk` package, where a scheme finds its own files, such as `bash.rc`. Like the
    # other paths, it is on the machine that will run the worklet (`uri.system`). If that is not the server's machine,
    # the folder has only the part of the package that was copied there.
    package: Path = PACKAGE


@dataclass(frozen=True)
class Program:
    """A program is a command to run in tmux. Its `argv` never passes through a shell unquoted."""

    argv: Sequence[str]
    cwd: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    # If true, the shell that starts the program stays for a moment after the program ends. Otherwise tmux can lose the
    # output of a program that exits at once.
    lingers: bool = True


@dataclass(frozen=True)
class Page:
    """A page is a URL that the user's browser shows. No program runs for it."""

    url: str


class Scheme(Protocol):
    """A scheme is the plug-in that opens URIs whose scheme is one of its `protocols`."""

    protocols: tuple[str, ...]
    description: str

    def open(self, opening: Opening) -> Program | Page:
        """Return what to run or show, without starting it, or raise `BadUri`."""


class AnyCommand:
    """This fallback scheme runs the command that a URI's scheme names, as in `vim:///etc/hosts`."""

    protocols: tuple[str, ...] = ()
    description = "Any other scheme runs the command of that name: in a directory, or on a file"

    def open(self, opening: Opening) -> Program:
        command, path = opening.uri.scheme, opening.uri.path(opening.workspace)
        if opening.uri.system.is_folder(path):
            return Program([command], path)
        return Program([command, str(path)], path.parent)


class Schemes:
    """This registry holds a scheme for each agent, those from entry points, and the fallback."""

    def __init__(self, agents: Mapping[str, Scheme]) -> None:
        self._agents, self._by_name = agents, dict(agents)
        for entry in sorted(entry_points(group="memorytalk.schemes"), key=lambda entry: entry.name):
            try:
                scheme = entry.load()()
                _describe(entry.name, scheme)  # A missing attribute must fail now, and not in `describe`.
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
