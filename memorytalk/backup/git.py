"""The `git` program, for what reads a whole repository: it streams, and its memory is not the server's."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memorytalk.backup.archive import chunks_of
from memorytalk.errors import PlatformFailure
from memorytalk.text import shorten

_FRUGAL = (
    "core.packedGitWindowSize=4m",
    "core.packedGitLimit=16m",
    "core.deltaBaseCacheLimit=16m",
    "core.bigFileThreshold=2m",
    "core.fsync=all",
    "pack.threads=1",
)


def stream(repository: Path, *arguments: str, given: Iterable[bytes] = ()) -> Iterator[bytes]:
    """Only for commands that read all that they are given before they write much."""
    options = [word for setting in _FRUGAL for word in ("-c", setting)]
    command = ["git", f"--git-dir={repository / '.git'}", *options, *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile() as complaints:
        with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=complaints) as git:
            assert git.stdin is not None and git.stdout is not None
            with suppress(BrokenPipeError), git.stdin:  # Its complaint says why it stopped reading.
                git.stdin.writelines(given)
            yield from chunks_of(git.stdout)
        if git.returncode:
            complaints.seek(0)
            said = complaints.read(2000).decode(errors="replace")
            raise PlatformFailure(
                f"`git {arguments[0]}` failed with status {git.returncode}. {shorten(said, 300)}".strip(),
                hint="Check the disk, and run `memory.talk doctor`.",
            )


def run(repository: Path, *arguments: str, given: Iterable[bytes] = ()) -> None:
    said = b""
    try:
        for chunk in stream(repository, *arguments, given=given):
            said = said or chunk
    except PlatformFailure as error:  # `fsck` names what is missing on its standard output.
        error.message = f"{error.message} {shorten(said.decode(errors='replace'), 300)}".strip()
        raise
