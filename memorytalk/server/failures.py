"""Turn any exception into an error with a cause and a next step, for HTTP and MCP callers."""

import logging
import sqlite3

import pygit2
import sqlalchemy.exc

from memorytalk.base.disk import is_disk_full
from memorytalk.base.phrases import Phrase
from memorytalk.errors import MemoryTalkError, PlatformFailure

log = logging.getLogger(__name__)

STORAGE_FAILURES = (
    OSError,
    sqlite3.OperationalError,
    sqlalchemy.exc.OperationalError,
    sqlalchemy.exc.InternalError,  # PostgreSQL raises this when it has become read-only.
    sqlalchemy.exc.TimeoutError,  # Every connection in the pool is in use.
    pygit2.GitError,
)


def explain_failure(error: Exception) -> MemoryTalkError:
    if isinstance(error, MemoryTalkError):
        return error
    if is_disk_full(error):
        log.error("The disk is full: %s", error)
        return PlatformFailure(
            Phrase("storage.disk_full", "The server's disk is full."),
            hint="Make room on it and try again. It needs no restart.",
        )
    if isinstance(error, STORAGE_FAILURES):
        log.error("Storage failed", exc_info=error)
        cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error, and adds the SQL to its text.
        return PlatformFailure(
            Phrase("storage.failed", "Storage failed: {}", cause), hint="Check the disk, and `memory.talk server logs`."
        )
    return MemoryTalkError(
        Phrase("server.internal_error", "The server met a fault of its own."),
        hint="`memory.talk server logs` has the details.",
    )
