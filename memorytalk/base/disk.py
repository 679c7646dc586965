"""Recognise a full disk, which each library reports in its own way."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_SQLITE_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_POSTGRESQL_DISK_FULL = "53100"


def is_disk_full(error: BaseException) -> bool:
    error = getattr(error, "orig", None) or error  # SQLAlchemy wraps the driver's error.
    return (
        getattr(error, "errno", None) in _NO_ROOM
        or getattr(error, "sqlite_errorcode", None) in _SQLITE_NO_ROOM
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        or str(error).endswith(tuple(map(os.strerror, _NO_ROOM)))  # libgit2 gives only the message.
    )


@contextmanager
def if_there_is_room() -> Iterator[None]:
    """Ignore a full disk.

    Use this for bookkeeping, which must not fail a read or a change that has already been made.
    """
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
