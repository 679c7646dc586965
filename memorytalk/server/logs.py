"""Write the server's log, which records where something failed but never the data that was being handled.

An exception's message, a warning and a library's log line can each quote a user's data, so none of them is written. The
log has the type of the failure and the source code that raised it instead.
"""

import linecache
import logging
import os
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping
from logging.handlers import RotatingFileHandler
from pathlib import Path

from memorytalk.base.limits import MB
from memorytalk.base.masking import MASK, mask

log = logging.getLogger("memorytalk")
_to_stderr = logging.StreamHandler()

FILE_BYTES = 5 * MB
OLDER_FILES = 3
_USER_IN_URL = re.compile(r"(?<=://)\S{1,500}(?=@)")  # The user name is masked too, because it can be a token.
_SECRET_NAME = re.compile(r".*(KEY|TOKEN|SECRET|PASSWORD)")
_SHORTEST_SECRET = 6


def start() -> None:
    """Log to stderr, and send uncaught exceptions and warnings through the log too."""
    log.root.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    # Otherwise, when a write fails, as on a full disk, `logging` would print the record to stderr without redacting it.
    logging.raiseExceptions = False
    _to_stderr.setFormatter(_RedactingFormatter())
    log.root.addHandler(_to_stderr)
    sys.excepthook = lambda _kind, error, _trace: log.critical("The server failed", exc_info=error)
    threading.excepthook = lambda failed: log.error("A thread failed", exc_info=failed.exc_value)
    sys.unraisablehook = lambda failed: log.error("Tidying up failed", exc_info=failed.exc_value)
    warnings.showwarning = lambda _text, kind, file, line, *_: log.warning("%s at %s:%s", kind.__name__, file, line)


class LogFile(RotatingFileHandler):
    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=FILE_BYTES, backupCount=OLDER_FILES, encoding="utf-8", errors="replace")
        self.setFormatter(_RedactingFormatter())
        self._is_output_redirected = False

    def redirect_output(self) -> None:
        """Redirect stdout and stderr to the log file. A pipe is not used, as it would lose a crash's last output."""
        self._is_output_redirected = True
        log.root.removeHandler(_to_stderr)
        with Path(self.baseFilename).open("ab") as file:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(file.fileno(), stream.fileno())

    def rotate_if_full(self) -> None:
        """Rotate the file if it is full or has been deleted.

        The server calls this on a timer, because redirected output grows the file without passing through `logging`.
        """
        path = Path(self.baseFilename)
        self.acquire()
        try:
            if not path.exists() or path.stat().st_size >= FILE_BYTES:
                self.doRollover()
        finally:
            self.release()

    def doRollover(self) -> None:
        super().doRollover()
        if self._is_output_redirected:  # stdout and stderr still point at the old file.
            self.redirect_output()


def without_secrets(text: str, environment: Mapping[str, str] = os.environ) -> str:
    """Mask credentials in URLs, the values of secret environment variables, and anything else that looks secret."""
    for name, value in environment.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.fullmatch(name):
            text = text.replace(value, MASK)
    return mask(_USER_IN_URL.sub(MASK, text))


class _RedactingFormatter(logging.Formatter):
    """This formatter leaves out exceptions' messages and libraries' log text, and masks secrets in the rest."""

    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"]
        if record.exc_info and record.exc_info[1]:
            lines += ["Traceback, the last failure first:", *_traceback(record.exc_info[1], seen=set())]
        return "\n".join(lines)


def _message(record: logging.LogRecord) -> str:
    """Return a record's text with secrets masked. For a library's record, return the line of code that logged it."""
    if record.name.partition(".")[0] != log.name:
        return f"{record.pathname}:{record.lineno}: {linecache.getline(record.pathname, record.lineno).strip()}"
    if not (record.args and isinstance(record.args, tuple)):
        return without_secrets(record.getMessage())
    safe_arguments = tuple(_error_name(value) if isinstance(value, BaseException) else value for value in record.args)
    return without_secrets(record.msg % safe_arguments)


def _traceback(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    yield from (frame.rstrip() for frame in traceback.format_tb(error.__traceback__))
    yield _error_name(error)
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for inner in [cause, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())]:
        if inner is not None and id(inner) not in seen:
            yield "Caused by:"
            yield from _traceback(inner, seen)


def _error_name(error: BaseException) -> str:
    """Return an error's class name, with its cause if that is from a fixed list and so cannot quote a user's data."""
    causes = [
        os.strerror(error.errno) if isinstance(error, OSError) and isinstance(error.errno, int) else None,
        error.name if isinstance(error, ImportError) else None,
        getattr(error, "sqlite_errorname", None),
        getattr(error, "sqlstate", None),
    ]
    class_name = f"{type(error).__module__}.{type(error).__name__}".removeprefix("builtins.")
    return ": ".join(filter(None, [class_name, *causes]))
