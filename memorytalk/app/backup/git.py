"""The `git` program, for what reads a whole repository: it streams, and its memory is not the server's."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memorytalk.app.backup.archive import chunks_of
from memorytalk.base.git_program import end_group, git_command, git_environment
from memorytalk.base.text import shorten
from memorytalk.errors import PlatformFailure

WHOLE_REPOSITORY_SECONDS = 2 * 3600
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
    command = git_command(f"--git-dir={repository / '.git'}", *arguments, settings=_FRUGAL)
    pipe, began = subprocess.PIPE, time.monotonic()
    with tempfile.TemporaryFile() as complaints:
        with subprocess.Popen(
            command, env=git_environment(), stdin=pipe, stdout=pipe, stderr=complaints, start_new_session=True
        ) as git:
            assert git.stdin is not None and git.stdout is not None
            (limit := threading.Timer(WHOLE_REPOSITORY_SECONDS, end_group, [git])).start()
            try:
                with suppress(BrokenPipeError), git.stdin:  # Its complaint says why it stopped reading.
                    git.stdin.writelines(given)
                yield from chunks_of(git.stdout)
            finally:
                limit.cancel()
        if git.returncode < 0 and time.monotonic() - began >= WHOLE_REPOSITORY_SECONDS:
            raise PlatformFailure(
                f"`git {arguments[0]}` was ended after {WHOLE_REPOSITORY_SECONDS} seconds.", hint="Check the disk."
            )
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
