"""Paths and names that git and every file system can hold."""

import re
import unicodedata

from memorytalk.base import limits
from memorytalk.base.text import fold, one_line, shorten
from memorytalk.errors import BadPath

# The last four ranges are invisible, and macOS leaves them out when it compares names.
_FORBIDDEN = re.compile(
    r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]"
)
# Names that git gives a meaning to, in each spelling that some file system takes for them.
_GITS_OWN = re.compile(r"(\.git(modules|attributes|ignore)?|gi(t|tmod|tatt|tign|[0-9a-f]{4})~\d+)[. ]*(:.*)?")


def clean_path(path: str) -> str:
    """The one spelling of a path: composed Unicode, and no space around a name."""
    if len(path) > limits.PATH_CHARACTERS:
        raise bad_path(path, f"is longer than {limits.PATH_CHARACTERS} characters")
    if found := _FORBIDDEN.search(path):
        raise bad_path(path, "holds a backslash" if found[0] == "\\" else f"holds the control character {found[0]!a}")
    names = [name.strip() for name in unicodedata.normalize("NFC", path).split("/")]
    if len(names) > limits.PATH_DEPTH:
        raise bad_path(path, f"is nested more than {limits.PATH_DEPTH} deep")
    for name in names:
        if not name:
            raise bad_path(path, "has an empty name, or a slash at one end")
        if name in (".", ".."):
            raise bad_path(path, f"holds {name!r}")
        if _GITS_OWN.fullmatch(fold(name)):
            raise bad_path(path, f"holds {name!r}, which git keeps for itself")
        if len(name.encode()) > limits.NAME_BYTES:
            raise bad_path(path, f"has a name longer than {limits.NAME_BYTES} bytes")
    cleaned = "/".join(names)
    if len(cleaned.encode()) > limits.PATH_BYTES:
        raise bad_path(path, f"is longer than {limits.PATH_BYTES} bytes")
    return cleaned


def clean_folder(path: str) -> str:
    """As `clean_path`, but the top of the tree is allowed: it is the empty path."""
    path = path.strip("/")
    return "" if path in ("", ".") else clean_path(path)


def safe_name(text: str, length: int = 48) -> str:
    """As much of a text as can stand in a file's name; empty if none can."""
    plain = one_line(_FORBIDDEN.sub(" ", unicodedata.normalize("NFC", text).replace("/", " ")))
    name = plain.lstrip(". ")[:length].strip()
    return "" if _GITS_OWN.fullmatch(fold(name)) else name


def bad_path(path: str, cause: str) -> BadPath:
    shown = path if len(path) <= 80 else shorten(path)
    return BadPath(f"Path {shown!r} {cause}.", hint="Write it as `folder/title`, with a short, plain title.")


def top_folder(path: str) -> str:
    """Folded, and empty for a path at the top. It says which project a meta belongs to."""
    return fold(path.partition("/")[0]) if "/" in path else ""
