"""Parse a worklet's URI, such as `bash:///path`, and resolve its path on the machine where it will run.

A *worklet* is an agent, a shell or a web page, and its URI says which one to open and where.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from memorytalk.base.on_host.system import HERE, System
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable, shorten
from memorytalk.errors import BadUri

_URI = re.compile(r"([A-Za-z][A-Za-z0-9+._-]{0,63}):(.*)", re.DOTALL)
_MAX_CHARACTERS = 4096
_HINT = "Write it as `bash:///absolute/path`, `claude://` for the workspace, or `https://host/page`."
_THE_SERVER = Phrase("noun.server", "the server")


@dataclass(frozen=True)
class Uri:
    text: str
    scheme: str
    rest: str  # This is everything after the scheme's colon.
    system: System = HERE  # The path is resolved on this machine's file system.
    machine: str = _THE_SERVER  # Error messages call that machine by this name.

    @classmethod
    def parse(cls, text: str) -> "Uri":
        if len(text) > _MAX_CHARACTERS:
            raise BadUri(Phrase("uri.too_long", "The URI is longer than {:,} characters.", _MAX_CHARACTERS), hint=_HINT)
        if not (match := _URI.fullmatch(text)) or not _is_plain(text):
            raise BadUri(Phrase("uri.invalid", "{!r} is not a URI.", shorten(printable(text))), hint=_HINT)
        return cls(text, match[1].lower(), match[2])

    def path(self, workspace: Path) -> Path:
        """Return the existing file or directory that the URI names, or the workspace if it names none.

        `?` and `#` count as part of the path, because file names may contain them.
        """
        uri_path = unquote(self.rest.removeprefix("//"))
        if not uri_path:
            self.system.make_folder(workspace)
            return workspace
        # Accept `bash:///~/code` as well as `bash://~/code`.
        if uri_path.lstrip("/").partition("/")[0] == "~":
            uri_path = uri_path.lstrip("/")
        if uri_path.partition("/")[0] not in ("", "~") or not _is_plain(uri_path):
            raise BadUri(
                Phrase("uri.path_not_absolute", "The path in {!r} is not a plain, absolute path.", shorten(self.text)),
                hint=_HINT,
            )
        if (path := self.system.resolve(uri_path)) is None:
            raise BadUri(
                Phrase("uri.path_missing", "{!r} does not exist on {}.", shorten(uri_path, 200), self.machine),
                hint="Create the directory, or mend the path.",
            )
        if not _is_plain(path):
            raise BadUri(
                Phrase("uri.link_not_text", "{!r} links to a name that is not plain text.", shorten(uri_path, 200)),
                hint="Rename that.",
            )
        return Path(path)

    def directory(self, workspace: Path) -> Path:
        if not self.system.is_folder(path := self.path(workspace)):
            raise BadUri(
                Phrase("uri.not_a_directory", "{} is not a directory.", path),
                hint=f"Try {self.scheme}://{path.parent}.",
            )
        return path


def _is_plain(text: str) -> bool:
    return printable(text) == text and "\n" not in text and "\t" not in text
