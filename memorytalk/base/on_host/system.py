"""Operate on a machine's files and processes. For another machine, the same methods are called over SSH."""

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
    """Each method returns only values that a `Channel` can carry, and raises `OSError` on failure."""

    def read(self, path: Path, start: int = 0, length: int = -1) -> bytes:
        with Path(path).open("rb") as file:
            file.seek(start)
            return file.read(length)

    def write(self, path: Path, data: bytes | str) -> None:
        write_atomically(Path(path), data, durable=False)

    def remove(self, path: Path) -> None:
        """Remove a file or a whole folder, if it exists."""
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            Path(path).unlink()

    def make_folder(self, path: Path) -> None:
        Path(path).mkdir(mode=0o700, parents=True, exist_ok=True)

    def link(self, folder: Path, to: Path, names: Sequence[str]) -> None:
        """Create a symlink `folder/NAME` to `to/NAME` for each of the names that `folder` lacks."""
        for name in names:
            if not os.path.lexists(link := Path(folder, name)):
                link.symlink_to(Path(to, name))

    def find(self, folder: Path, pattern: str) -> dict[str, tuple[int, int]]:
        """Return the size and the modification time, in nanoseconds, of each path that matches a glob."""
        found = {}
        for path in Path(folder).glob(pattern):
            with suppress(OSError):
                status = path.stat()
                found[str(path)] = status.st_size, status.st_mtime_ns
        return found

    def resolve(self, path: str | Path) -> str | None:
        """Return a path's real absolute form, or None if it does not exist."""
        try:
            return str(Path(path).expanduser().resolve(strict=True))
        except (OSError, RuntimeError):
            return None

    def working_folders(self, folders: Sequence[str]) -> list[tuple[str, str | None]]:
        """Return each folder's real path, and the top of the git working folder that contains it.

        The folders need not exist.
        """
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
        """Run a program, and return its exit code, stdout and stderr. One that times out is killed."""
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
        """Tell whether a terminal is in canonical mode, in which its program gets input a line at a time."""
        descriptor = os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            local_flags = termios.tcgetattr(descriptor)[3]
            return bool(local_flags & termios.ICANON)
        finally:
            os.close(descriptor)


HERE = System()
