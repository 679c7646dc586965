"""Which paths are allowed, and which layer owns each.

Whatever passes `clean_path` checks out in a clone on Linux and macOS.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from memorytalk import limits
from memorytalk.errors import BadPath, Guarded
from memorytalk.text import fold, one_line, shorten

ORIGIN = "origin"
CONFIG_FILE = "metas.json"
MANAGER_FILE = "manager.json"
LAYERS_FOLDER = ".layers"

# The last four ranges are invisible, and macOS leaves them out when it compares names.
_FORBIDDEN = re.compile(
    r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]"
)
# Names that git gives a meaning to, in each spelling that some file system takes for them.
_GITS_OWN = re.compile(r"(\.git(modules|attributes|ignore)?|gi(t|tmod|tatt|tign|[0-9a-f]{4})~\d+)[. ]*(:.*)?")


@dataclass(frozen=True, order=True)
class Address:
    """An object, or an origin file."""

    layer: str
    path: str

    @property
    def location(self) -> str:
        """Where it lies in the repository."""
        return self.path if self.layer == ORIGIN else f"{self.path}.{self.layer}"

    @property
    def title(self) -> str:
        return name_of(self.path)

    def __str__(self) -> str:
        return f"{self.layer} {self.path!r}"


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def prefixes(path: str) -> Iterator[str]:
    """`a`, `a/b`, `a/b/c`."""
    names = path.split("/")
    return ("/".join(names[: end + 1]) for end in range(len(names)))


def clean_path(path: str) -> str:
    """The one spelling of a path: composed Unicode, and no space around a name."""
    if len(path) > limits.PATH_CHARACTERS:
        raise _bad(path, f"is longer than {limits.PATH_CHARACTERS} characters")
    if found := _FORBIDDEN.search(path):
        raise _bad(path, "holds a backslash" if found[0] == "\\" else f"holds the control character {found[0]!a}")
    names = [name.strip() for name in unicodedata.normalize("NFC", path).split("/")]
    if len(names) > limits.PATH_DEPTH:
        raise _bad(path, f"is nested more than {limits.PATH_DEPTH} deep")
    for name in names:
        if not name:
            raise _bad(path, "has an empty name, or a slash at one end")
        if name in (".", ".."):
            raise _bad(path, f"holds {name!r}")
        if _GITS_OWN.fullmatch(fold(name)):
            raise _bad(path, f"holds {name!r}, which git keeps for itself")
        if len(name.encode()) > limits.NAME_BYTES:
            raise _bad(path, f"has a name longer than {limits.NAME_BYTES} bytes")
    cleaned = "/".join(names)
    if len(cleaned.encode()) > limits.PATH_BYTES:
        raise _bad(path, f"is longer than {limits.PATH_BYTES} bytes")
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


def parse_address(layer: str, path: str, layers: Collection[str]) -> Address:
    path = clean_path(path)
    if layer != ORIGIN:
        path = clean_path(path.removesuffix(f".{layer}"))
        # The suffix may be given or left out, so such a title would name two objects.
        if path.endswith(f".{layer}"):
            raise _bad(path, f"has a title that itself ends in .{layer}")
    address = Address(layer, path)
    names = clean_path(address.location).split("/")
    if any(is_control(prefix) for prefix in prefixes(fold(address.location))):
        raise Guarded(
            f"{address.location!r} is a control file's path, so it cannot be written or read as {layer}.",
            hint="`memory.talk meta manager` and `memory.talk meta layers` change control files.",
        )
    for name in names if layer == ORIGIN else names[:-1]:
        if owner := suffix_layer(fold(name), layers):
            raise BadPath(
                f"Path {path!r} holds {name!r}, whose suffix belongs to the {owner} layer; objects do not nest.",
                hint=f"Choose another name, or edit the {owner} itself.",
            )
    return address


def suffix_layer(name: str, layers: Collection[str]) -> str | None:
    title, _, suffix = name.rpartition(".")
    return suffix if title and suffix != ORIGIN and suffix in layers else None


def address_of(location: str, layers: Collection[str]) -> Address:
    """The object that a place in the repository is or lies in; else that place as origin."""
    for prefix in prefixes(location):
        if layer := suffix_layer(name_of(prefix), layers):
            return Address(layer, prefix.removesuffix(f".{layer}"))
    return Address(ORIGIN, location)


def is_control(file: str) -> bool:
    return file == CONFIG_FILE or name_of(file) == MANAGER_FILE or file.partition("/")[0] == LAYERS_FOLDER


def _bad(path: str, cause: str) -> BadPath:
    shown = path if len(path) <= 80 else shorten(path)
    return BadPath(f"Path {shown!r} {cause}.", hint="Write it as `folder/title`, with a short, plain title.")
