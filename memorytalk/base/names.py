"""Validate paths and names, so that git and every file system can store them."""

import re
import unicodedata

from memorytalk.base import limits
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold, one_line, shorten
from memorytalk.errors import BadPath

# A path may not contain a backslash, a control character, a line separator or broken Unicode. The last four entries are
# invisible characters, which macOS ignores when it compares names.
_FORBIDDEN = re.compile(
    r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]"
)
# These are git's reserved names, in every spelling that some file system treats as the same.
_RESERVED_BY_GIT = re.compile(r"(\.git(modules|attributes|ignore)?|gi(t|tmod|tatt|tign|[0-9a-f]{4})~\d+)[. ]*(:.*)?")


def clean_path(path: str) -> str:
    """Validate a path, and normalise it to composed Unicode with no space around any name.

    Raise `BadPath` if the path is invalid.
    """
    if len(path) > limits.PATH_CHARACTERS:
        raise bad_path(
            path, Phrase("path_fault.too_many_characters", "is longer than {} characters", limits.PATH_CHARACTERS)
        )
    if found := _FORBIDDEN.search(path):
        raise bad_path(
            path,
            Phrase("path_fault.backslash", "holds a backslash")
            if found[0] == "\\"
            else Phrase("path_fault.control_character", "holds the control character {!a}", found[0]),
        )
    names = [name.strip() for name in unicodedata.normalize("NFC", path).split("/")]
    if len(names) > limits.PATH_DEPTH:
        raise bad_path(path, Phrase("path_fault.too_deep", "is nested more than {} deep", limits.PATH_DEPTH))
    for name in names:
        if not name:
            raise bad_path(path, Phrase("path_fault.empty_name", "has an empty name, or a slash at one end"))
        if name in (".", ".."):
            raise bad_path(path, Phrase("path_fault.forbidden_name", "holds {!r}", name))
        if _RESERVED_BY_GIT.fullmatch(fold(name)):
            raise bad_path(path, Phrase("path_fault.reserved_by_git", "holds {!r}, which git keeps for itself", name))
        if len(name.encode()) > limits.NAME_BYTES:
            raise bad_path(
                path, Phrase("path_fault.name_too_long", "has a name longer than {} bytes", limits.NAME_BYTES)
            )
    cleaned = "/".join(names)
    if len(cleaned.encode()) > limits.PATH_BYTES:
        raise bad_path(path, Phrase("path_fault.too_many_bytes", "is longer than {} bytes", limits.PATH_BYTES))
    return cleaned


def clean_folder(path: str) -> str:
    """Clean a folder's path as `clean_path` does, but allow the root, which is the empty path."""
    path = path.strip("/")
    return "" if path in ("", ".") else clean_path(path)


def safe_name(text: str, length: int = 48) -> str:
    """Turn text into a valid file name, which is empty if nothing usable remains."""
    plain = one_line(_FORBIDDEN.sub(" ", unicodedata.normalize("NFC", text).replace("/", " ")))
    name = plain.lstrip(". ")[:length].strip()
    return "" if _RESERVED_BY_GIT.fullmatch(fold(name)) else name


def bad_path(path: str, cause: Phrase) -> BadPath:
    shown = path if len(path) <= 80 else shorten(path)
    return BadPath(
        Phrase("path.invalid", "Path {!r} {}.", shown, cause),
        hint="Write it as `folder/title`, with a short, plain title.",
    )


def top_folder(path: str) -> str:
    """Return the case-folded first folder of a path, or "" if it has none. That folder decides a card's project."""
    return fold(path.partition("/")[0]) if "/" in path else ""
