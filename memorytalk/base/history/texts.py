"""Read the text of files, in commits and in the working folder. A binary file, or one over 1 MB, reads as empty."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.text import tidy

MOST_BYTES = 1_000_000


def read_objects(git: Git, names: Sequence[str]) -> list[tuple[str, str]]:
    """Return each object's id and text, with one git process. Both are empty for a missing object."""
    objects = []
    with tempfile.TemporaryFile() as data:
        git.attempt("cat-file", "--batch", feed="".join(f"{name}\n" for name in names), into=data)
        data.seek(0)
        # A header is `ID TYPE SIZE`, followed by the content and a newline, or else it is `NAME missing`.
        while header := data.readline().split():
            if header[-1].isdigit():
                size, start = int(header[-1]), data.tell()
                is_small_blob = header[1] == b"blob" and size <= MOST_BYTES
                objects.append((header[0].decode(), _text(data.read(size)) if is_small_blob else ""))
                data.seek(start + size + 1)
            else:
                objects.append(("", ""))
    # If git stopped early, the remaining objects count as missing.
    return objects + [("", "")] * (len(names) - len(objects))


def working_text(file: Path) -> str:
    try:
        is_plain = file.is_file() and not file.is_symlink() and file.stat().st_size <= MOST_BYTES
        return _text(file.read_bytes()) if is_plain else ""
    except OSError:
        return ""


def _text(data: bytes) -> str:
    return "" if b"\0" in data else tidy(data.decode(errors="replace"))
