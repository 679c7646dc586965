"""From a path as an agent wrote it to a file of a project."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base import limits
from memorytalk.base.on_host.system import System
from memorytalk.base.text import decode, printable, tidy
from memorytalk.knowledge.briefing.turns import ProjectFile


@dataclass(frozen=True)
class Checkout:
    """The working folder that an agent stands in, on whichever machine."""

    top: Path
    project: str
    # None on a laptop, whose hook sends the one file that an edit is about.
    system: System | None
    sent_text: str = ""

    def file(self, path: str, directory: str) -> ProjectFile | None:
        """None for one outside it."""
        whole = Path(posixpath.normpath(posixpath.join(directory, path)))
        if printable(path) != path or len(path) > limits.PATH_CHARACTERS:
            return None
        if self.system and self.top not in whole.parents:  # The agent may have come by a symbolic link.
            whole = Path(self.system.resolve(whole.parent) or "/", whole.name)
        return ProjectFile(self.project, whole.relative_to(self.top).as_posix()) if self.top in whole.parents else None

    def files(self, paths: Iterable[str], directory: str) -> list[ProjectFile]:
        return [file for path in paths if (file := self.file(path, directory))]

    def text_of(self, file: ProjectFile) -> str:
        if self.system is None:
            return self.sent_text
        with suppress(OSError):
            return tidy(decode(self.system.read(self.top / file.path, 0, limits.ORIGIN_FILE_BYTES)) or "")
        return ""


def top_of(directory: Path, system: System) -> Path:
    """Outside git, the directory itself."""
    directory = Path(system.resolve(directory) or directory)
    return next((folder for folder in (directory, *directory.parents) if system.resolve(folder / ".git")), directory)
