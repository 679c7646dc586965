"""What GitHub and GitLab have in common."""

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

_SECONDS, _MOST_BYTES = 60, 32_000_000
_COMMENT_CHARACTERS = 4000


@dataclass(frozen=True)
class Branch:
    repository: ForgeRepository
    name: str


@dataclass(frozen=True)
class Seen:
    state: PullState
    head: str
    # Comments and failed checks, each under a key that stays the same.
    news: dict[str, str]


@dataclass(frozen=True)
class Forge(ABC):
    host: str
    environment: Mapping[str, str]

    program: ClassVar[str]
    # What a host's name holds if it is of this kind.
    brand: ClassVar[str]
    # The variables in which a user may name the program's host. We set the first.
    host_variables: ClassVar[tuple[str, ...]]

    @abstractmethod
    def open(self, head: Branch, base: Branch, title: str, body: str) -> str:
        """Open a pull request, or update the description of the one that is open. Return its address."""

    @abstractmethod
    def look(self, url: str) -> Seen: ...

    @abstractmethod
    def issue(self, repository: str, number: int) -> tuple[str, str, str]:
        """Return an issue's title, text and present address."""

    def is_installed(self) -> bool:
        return shutil.which(self.program, path=self.environment["PATH"]) is not None

    def knows_host(self) -> bool:
        """Whether the user has set the program up for this host. One that they have not is sent nothing."""
        named = (self.environment.get(name, "").rpartition("//")[2].strip("/") for name in self.host_variables)
        if self.host in named:
            return True
        try:
            self._run("auth", "status", "--hostname", self.host, name_host=False)
        except PlatformFailure:
            return False
        return True

    def _send(self, method: str, route: str, fields: Mapping[str, object]) -> Any:
        options = ["--method", method, "--header", "Content-Type: application/json", "--input", "input"]
        return self._json("api", route, *options, given=json.dumps(fields))

    def _list(self, route: str) -> list[Any]:
        return [each for page in self._documents(self._run("api", route, "--paginate")) for each in page]

    def _json(self, *arguments: str, given: str = "") -> Any:
        return next(self._documents(self._run(*arguments, given=given)))

    def _documents(self, output: str) -> Iterator[Any]:
        """Some versions print each page as a JSON document of its own."""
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

    def _run(self, *arguments: str, given: str = "", name_host: bool = True) -> str:
        """Run it outside any clone, so that it cannot guess at a repository. The file `input` there holds `given`."""
        environment = {**self.environment, **({self.host_variables[0]: self.host} if name_host else {})}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "input").write_text(given, encoding="utf-8")
            command = [self.program, *arguments]
            ended = run_command(command, Path(folder), environment, seconds=_SECONDS, kept_bytes=_MOST_BYTES)
        if ended.code != 0:
            said = shorten(sanitized(ended.errors), 500) if ended.code else f"no answer in {_SECONDS} seconds"
            raise PlatformFailure(
                Phrase("forge.failed", "`{}` failed: {}", self.program, said),
                hint=f"Try `{self.program} auth status` on the server.",
            )
        return ended.output


def remark(name: str, action: str, text: str, *, is_of_team: bool) -> str:
    """Word a comment or a review. Anyone can write one on a public repository, and its text would wake an agent."""
    if not is_of_team:
        return f"{name}, who is not of the repository's team, has commented. A person should read it there."
    return f"{name} {action}: {sanitized(text)[:_COMMENT_CHARACTERS]}" if text else f"{name} {action}."
