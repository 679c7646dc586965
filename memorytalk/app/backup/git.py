"""Run the `git` program for operations that read a whole repository.

Unlike pygit2, the program streams its output and does not use the server's memory.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.text import shorten
from memorytalk.errors import PlatformFailure

_LOW_MEMORY_CONFIG = {
    "core.packedGitWindowSize": "4m",
    "core.packedGitLimit": "16m",
    "core.deltaBaseCacheLimit": "16m",
    "core.bigFileThreshold": "2m",
    "core.fsync": "all",
    "pack.threads": "1",
}


def stream(repository: Path, *arguments: str, stdin: Iterable[bytes] = ()) -> Iterator[bytes]:
    return Git.at_git_dir(repository / ".git", _LOW_MEMORY_CONFIG).stream(*arguments, feed=stdin)


def run(repository: Path, *arguments: str, stdin: Iterable[bytes] = ()) -> None:
    """Run a git command to its end. Its output is discarded unless the command fails."""
    first_output = b""
    try:
        for chunk in stream(repository, *arguments, stdin=stdin):
            first_output = first_output or chunk
    except PlatformFailure as error:
        # Add the output to the error, because `fsck` names missing objects on its standard output.
        error.message = f"{error.message} {shorten(first_output.decode(errors='replace'), 300)}".strip()
        raise
