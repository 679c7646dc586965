"""The `git` program, for what reads a whole repository: it streams, and its memory is not the server's."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.text import shorten
from memorytalk.errors import PlatformFailure

_FRUGAL = {
    "core.packedGitWindowSize": "4m",
    "core.packedGitLimit": "16m",
    "core.deltaBaseCacheLimit": "16m",
    "core.bigFileThreshold": "2m",
    "core.fsync": "all",
    "pack.threads": "1",
}


def stream(repository: Path, *arguments: str, given: Iterable[bytes] = ()) -> Iterator[bytes]:
    return Git.at_git_dir(repository / ".git", _FRUGAL).stream(*arguments, feed=given)


def run(repository: Path, *arguments: str, given: Iterable[bytes] = ()) -> None:
    said = b""
    try:
        for chunk in stream(repository, *arguments, given=given):
            said = said or chunk
    except PlatformFailure as error:  # `fsck` names what is missing on its standard output.
        error.message = f"{error.message} {shorten(said.decode(errors='replace'), 300)}".strip()
        raise
