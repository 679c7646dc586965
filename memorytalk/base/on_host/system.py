"""All that we do with a machine's files and processes. On a host, the same methods are called over its link."""

from __future__ import annotations

import errno
import os
import shutil
import subprocess
import termios
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memorytalk.base.files import write_atomically

PROGRAM_SECONDS = 30


class System:
    """Takes paths, and gives back only what a channel can carry. A failure is an `OSError`."""

    def read(self, path: Path, start: int = 0, length: int = -1) -> bytes:
        with Path(path).open("rb") as file:
            file.seek(start)
            return file.read(length)

    def write(self, path: Path, data: bytes | str) -> None:
        write_atomically(Path(path), data, durable=False)

    def remove(self, path: Path) -> None:
        """A file or a whole folder, if it is there."""
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            Path(path).unlink()

    def make_folder(self, path: Path) -> None:
        Path(path).mkdir(mode=0o700, parents=True, exist_ok=True)

    def link(self, folder: Path, to: Path, names: Sequence[str]) -> None:
        """Link each name that `folder` lacks to its namesake."""
        for name in names:
            if not os.path.lexists(link := Path(folder, name)):
                link.symlink_to(Path(to, name))

    def find(self, folder: Path, pattern: str) -> dict[str, tuple[int, int]]:
        """The size and the time of change, in nanoseconds, of each match."""
        found = {}
        for path in Path(folder).glob(pattern):
            with suppress(OSError):
                status = path.stat()
                found[str(path)] = status.st_size, status.st_mtime_ns
        return found

    def resolve(self, path: str | Path) -> str | None:
        """None if nothing is there."""
        try:
            return str(Path(path).expanduser().resolve(strict=True))
        except (OSError, RuntimeError):
            return None

    def working_folders(self, folders: Sequence[str]) -> list[tuple[str, str | None]]:
        """Each folder's real path, and the top of the git working folder that holds it. It need not exist."""
        found = []
        for folder in (Path(os.path.realpath(each)) for each in folders):
            tops = (str(each) for each in (folder, *folder.parents) if os.path.lexists(each / ".git"))
            found.append((str(folder), next(tops, None)))
        return found

    def is_folder(self, path: Path) -> bool:
        return Path(path).is_dir()

    def may_enter(self, path: Path) -> bool:
        return os.access(path, os.X_OK)

    def which(self, program: str, search_path: str) -> str | None:
        found = shutil.which(program, path=search_path)
        return found and str(Path(found).absolute())

    def run(self, argv: Sequence[str]) -> tuple[int, str, str]:
        """Its exit code, output and complaints. One that takes too long is ended."""
        try:
            result = subprocess.run(
                argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROGRAM_SECONDS, check=False
            )
        except subprocess.TimeoutExpired:
            raise OSError(errno.ETIMEDOUT, f"{argv[0]} gave no answer in {PROGRAM_SECONDS} seconds") from None
        return result.returncode, result.stdout.decode(errors="replace"), result.stderr.decode(errors="replace")

    def session_of(self, pid: int) -> int:
        return os.getsid(pid)

    def reads_by_line(self, terminal: str) -> bool:
        descriptor = os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            return bool(termios.tcgetattr(descriptor)[3] & termios.ICANON)
        finally:
            os.close(descriptor)


HERE = System()
