"""Read a text file of any size in bounded memory."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from memorytalk.base.text import encoding_of

_CHUNK = 1 << 18
# A very long line is split between chunks. The next chunk repeats this many characters from before the split, so that a
# search still finds a match that spans it.
_OVERLAP = 2000


def chunks_of_text(file: IO[bytes]) -> Iterator[tuple[int, str]]:
    """Yield chunks of whole lines, each with the number of its first line. Stop if the file proves to be binary."""
    encoding = _encoding_of_start(file.read(_CHUNK))
    file.seek(0)
    if encoding is None:
        return
    line_number, overlap = 1, ""
    with io.TextIOWrapper(file, encoding, errors="replace", newline="\n") as text:
        while (chunk := text.read(_CHUNK) + text.readline(_CHUNK)) and "\0" not in chunk:
            yield line_number, overlap + chunk
            line_number += chunk.count("\n")
            overlap = chunk.rpartition("\n")[2][-_OVERLAP:]


def _encoding_of_start(start: bytes) -> str | None:
    """Guess a file's encoding from its start. If that is plain ASCII, assume that the rest is UTF-8."""
    try:
        is_utf8 = "\0" not in codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        is_utf8 = False
    return "utf-8-sig" if is_utf8 else encoding_of(start)
