"""Define the interface to a forge, and run its command-line program. `GitHub` and `GitLab` implement it.

A *forge* is a site that hosts repositories.
"""

import json
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from memorytalk.base.commands import run_command
from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.base.values.delivery import PullState
from memorytalk.errors import PlatformFailure
from memorytalk.worklets.worktrees.forges.remotes import ForgeRepository

_SECONDS, _MAX_OUTPUT_BYTES = 60, 32_000_000
_COMMENT_CHARACTERS = 4000


@dataclass(frozen=True)
class Branch:
    repository: ForgeRepository
    name: str


@dataclass(frozen=True)
class PullStatus:
    """A status holds a pull request's state and head commit, as last read from the forge."""

    state: PullState
    head: str
    # `news` maps a stable key to the text of each comment and failed check, so that each is reported once.
    news: dict[str, str]


@dataclass(frozen=True)
class Forge(ABC):
    host: str
    environment: Mapping[str, str]

    program: ClassVar[str]
    # A hostname that contains this word is taken to be this kind of forge.
    brand: ClassVar[str]
    # A user may name the program's host in any of these environment variables. We set the first.
    host_variables: ClassVar[tuple[str, ...]]

    @abstractmethod
    def open(self, head: Branch, base: Branch, title: str, body: str) -> str:
        """Open a pull request, or update the description of the one that is open. Return its address."""

    @abstractmethod
    def pull_status(self, url: str) -> PullStatus: ...

    @abstractmethod
    def issue(self, repository: str, number: int) -> tuple[str, str, str]:
        """Return an issue's title, text and present address."""

    def is_installed(self) -> bool:
        return shutil.which(self.program, path=self.environment["PATH"]) is not None

    def knows_host(self) -> bool:
        """Return whether the user has set up the program for this host.

        Nothing is sent to a host that is not set up.
        """
        configured_hosts = (
            self.environment.get(name, "").rpartition("//")[2].strip("/") for name in self.host_variables
        )
        if self.host in configured_hosts:
            return True
        try:
            self._run("auth", "status", "--hostname", self.host, name_host=False)
        except PlatformFailure:
            return False
        return True

    def _send(self, method: str, route: str, fields: Mapping[str, object]) -> Any:
        options = ["--method", method, "--header", "Content-Type: application/json", "--input", "input"]
        return self._json("api", route, *options, request_body=json.dumps(fields))

    def _list(self, route: str) -> list[Any]:
        return [each for page in self._documents(self._run("api", route, "--paginate")) for each in page]

    def _json(self, *arguments: str, request_body: str = "") -> Any:
        return next(self._documents(self._run(*arguments, request_body=request_body)))

    def _documents(self, output: str) -> Iterator[Any]:
        """Parse one or more JSON documents. Some versions of the programs print each page as a separate document."""
        decoder, rest = json.JSONDecoder(), output.strip()
        while True:
            try:
                document, end = decoder.raw_decode(rest)
            except ValueError as error:
                message = Phrase("forge.not_json", "`{}` did not answer in JSON.", self.program)
                raise PlatformFailure(message, hint="Update it.") from error
            yield document
            if not (rest := rest[end:].lstrip()):
                return

    def _run(self, *arguments: str, request_body: str = "", name_host: bool = True) -> str:
        """Run the program in a temporary folder, so that it cannot guess a repository from a clone.

        `request_body` is written to a file named `input` in that folder.
        """
        environment = dict(self.environment)
        if name_host:
            environment[self.host_variables[0]] = self.host
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "input").write_text(request_body, encoding="utf-8")
            command = [self.program, *arguments]
            result = run_command(command, Path(folder), environment, seconds=_SECONDS, kept_bytes=_MAX_OUTPUT_BYTES)
        if result.code != 0:
            reason = shorten(sanitized(result.errors), 500) if result.code else f"no answer in {_SECONDS} seconds"
            raise PlatformFailure(
                Phrase("forge.failed", "`{}` failed: {}", self.program, reason),
                hint=f"Try `{self.program} auth status` on the server.",
            )
        return result.output


def remark(name: str, action: str, text: str, *, is_on_team: bool) -> str:
    """Describe a comment or a review for a task's inbox, leaving out its text if the author is not on the team.

    Anyone can comment on a public repository, and the text would be given to an agent as a prompt.
    """
    if not is_on_team:
        return f"{name}, who is not of the repository's team, has commented. A person should read it there."
    return f"{name} {action}: {sanitized(text)[:_COMMENT_CHARACTERS]}" if text else f"{name} {action}."
