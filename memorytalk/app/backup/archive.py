"""Read and write a backup archive, which is a plain tar file.

The first member, called the label, states the archive's format. The last member is the SHA-256 of every byte before it.
"""

import fcntl
import hashlib
import json
import os
import shutil
import tarfile
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from memorytalk.base.files import flush_folder
from memorytalk.base.limits import MB
from memorytalk.base.text import fold, shorten
from memorytalk.errors import Invalid, NotFound, newer_format

FORMAT = 2
_LABEL, _CHECKSUM = "memorytalk-backup.json", "sha256"


class ArchiveWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._now = file, int(time.time())

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        """Append a member. Its header contains its size, so the header is written again once the size is known."""
        start = self._file.tell()
        self._file.write(_header(name, size=0, modified=self._now))
        size = sum(map(self._file.write, chunks))
        self._file.write(bytes(-size % tarfile.BLOCKSIZE))  # Tar pads each member to a whole block.
        self._file.seek(start)
        self._file.write(_header(name, size=size, modified=self._now))
        self._file.seek(0, os.SEEK_END)


class ArchiveReader:
    """This reads members by name. It never lets `tarfile` extract them, so an archive cannot choose where files go."""

    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar, self._members = tar, {member.name: member for member in tar}
        for name, member in self._members.items():
            if member.type != tarfile.REGTYPE or member.issparse() or not is_safe(name):
                raise ValueError(f"{shorten(name)!r} is not a plain file with a safe name")

    def open(self, name: str) -> IO[bytes]:
        if name not in self._members or (member := self._tar.extractfile(self._members[name])) is None:
            raise ValueError(f"{shorten(name)!r} is missing")
        return member

    def names_under(self, folder: str) -> list[str]:
        return [name.removeprefix(f"{folder}/") for name in self._members if name.startswith(f"{folder}/")]


@contextmanager
def writing(target: Path) -> Iterator[ArchiveWriter]:
    """Yield a writer for a new archive at `target`.

    A temporary file is written and then renamed, so that `target` is always the old archive or the whole new one.
    """
    prefix = f".draft-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}-"
    _remove_abandoned(target.parent.glob(f"{prefix}*"))
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=prefix)
    try:
        with os.fdopen(descriptor, "w+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            writer = ArchiveWriter(file)
            writer.add(_LABEL, [json.dumps({"format": FORMAT}).encode()])
            yield writer
            file.write(_ending(_digest(file, file.tell())))
            file.flush()
            os.fsync(file)
            Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
    flush_folder(target.parent)


@contextmanager
def reading(source: Path) -> Iterator[ArchiveReader]:
    """Yield a reader for an archive, after verifying its format, its checksum and its members' names."""
    if not source.is_file():
        raise NotFound(f"{source} is not a file.", hint="Give an archive that `memory.talk backup` wrote.")
    with source.open("rb") as file:
        _check_label(file, source)
        ending_size = len(_ending(""))  # The size does not depend on the digest.
        content_size = file.seek(-ending_size, os.SEEK_END) if source.stat().st_size > ending_size else 0
        if file.read() != _ending(_digest(file, content_size)):
            raise damaged(source, "it is cut short, or does not match its checksum")
        file.seek(0)
        try:
            reader = ArchiveReader(tarfile.TarFile(fileobj=file))
        except (tarfile.TarError, ValueError) as error:
            raise damaged(source, error) from error
        yield reader


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, MB), b"")


def is_safe(name: str) -> bool:
    """Return whether a relative path stays inside the folder that it is written to, and out of `.git`."""
    return "\0" not in name and not {"", ".", "..", ".git"} & set(fold(name).split("/"))


def damaged(source: Path, cause: object) -> Invalid:
    return Invalid(f"{source} is damaged: {cause}.", hint="Restore another backup. Nothing was changed.")


def _check_label(file: IO[bytes], source: Path) -> None:
    """Verify the format. Do this before verifying the checksum, which a newer format may compute differently."""
    try:
        label = tarfile.TarInfo.frombuf(file.read(tarfile.BLOCKSIZE), "utf-8", "replace")
        if label.name != _LABEL:
            raise ValueError(label.name)
        archive_format = int(json.loads(file.read(min(label.size, MB)))["format"])
    except (tarfile.TarError, ValueError, LookupError, TypeError) as error:
        raise Invalid(
            f"{source} is not a memory.talk backup, or its start is damaged.",
            hint="Give an archive as `memory.talk backup` wrote it, not compressed. Nothing was changed.",
        ) from error
    if archive_format > FORMAT:
        raise newer_format(source, archive_format, FORMAT)


def _header(name: str, size: int, modified: int) -> bytes:
    member = tarfile.TarInfo(name)
    member.size, member.mtime, member.mode = size, modified, 0o600
    # In GNU format a header's length does not depend on the member's size, so the header can be overwritten in place.
    return member.tobuf(tarfile.GNU_FORMAT, "utf-8")


def _ending(digest: str) -> bytes:
    """Return the checksum's member, which fills one block, and the two empty blocks that end a tar file."""
    return _header(_CHECKSUM, size=len(digest), modified=0) + digest.encode().ljust(3 * tarfile.BLOCKSIZE, b"\0")


def _digest(file: IO[bytes], length: int) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    for start in range(0, length, MB):
        digest.update(file.read(min(MB, length - start)))
    return digest.hexdigest()


def _remove_abandoned(drafts: Iterable[Path]) -> None:
    """Delete the temporary files of backups that were killed. A running backup holds a lock on its file."""
    for draft in drafts:
        with suppress(OSError), draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


def extract(archive: ArchiveReader, member: str, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as opened:
        shutil.copyfileobj(archive.open(member), opened)
