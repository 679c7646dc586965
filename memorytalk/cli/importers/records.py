"""Convert the text, times and labels of another tool's records into memories that the server accepts."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from memorytalk.base.masking import sanitized
from memorytalk.base.text import printable, shorten
from memorytalk.base.values.imports import ForeignMemory

PIECE_CHARACTERS = 10_000
# Reading a record of an unexpected shape raises one of these.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError)
# A timestamp above this number is read as milliseconds. As seconds, it would be later than the year 5138.
_MILLISECONDS_FROM = 10**11


def storable(memory: ForeignMemory) -> Iterator[ForeignMemory]:
    """Mask a memory's secrets, and yield it in pieces that are short enough to store. Blank text yields nothing."""
    for number, piece in enumerate(pieces(sanitized(memory.content))):
        identity = f"{memory.tool}\n{memory.fingerprint}\n{number}".encode(errors="replace")
        yield replace(
            memory,
            record=printable(memory.record),
            fingerprint=hashlib.sha256(identity).hexdigest(),
            content=piece,
            session=memory.session and printable(memory.session),
        )


def pieces(text: str) -> Iterator[str]:
    """Split text into pieces that fit in a memory, ending each at a paragraph, a line or a word where possible."""
    start = 0
    while start < len(text):
        end = start + PIECE_CHARACTERS
        if end < len(text):
            gaps = (text.rfind(gap, start + PIECE_CHARACTERS // 2, end) for gap in ("\n\n", "\n", " "))
            end = next((gap for gap in gaps if gap > 0), end)
        if piece := text[start:end].strip():
            yield piece
        start = end


def label(value: object, length: int = 200) -> str:
    """Return a title, a tag or a name as one short line, with secrets masked."""
    return shorten(sanitized(str(value or "")), length)


def moment(value: object) -> str | None:
    """Convert ISO text, or seconds or milliseconds since 1970, to an ISO timestamp. An empty value gives None."""
    if not value:
        return None
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
            return datetime.fromisoformat(value.strip()).isoformat()
        number = float(str(value))
        return datetime.fromtimestamp(number / 1000 if number > _MILLISECONDS_FROM else number, UTC).isoformat()
    except MALFORMED as error:
        raise Unreadable(f"Its time, {label(value, 40)!r}, is not one.") from error


class Unreadable(ValueError):
    """A record cannot be imported. The message explains why, and goes into the import's report."""


def reason(error: Exception) -> str:
    """Explain to the user why a record that raised this error was skipped."""
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, KeyError):
        return f"It has no `{label(error.args[0], 40)}`."
    return "One of its fields is not of the expected type."
