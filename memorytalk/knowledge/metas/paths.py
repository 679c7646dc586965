"""Convert between objects' addresses and paths in the repository, and validate them.

An object is a folder whose name ends in its layer (its type), such as `shop/Price cache.card`. Any other file belongs
to the origin layer, which is for outside material. Every valid path can be checked out on both Linux and macOS.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from memorytalk.base.names import bad_path, clean_path
from memorytalk.base.phrases import Phrase, term
from memorytalk.base.text import fold
from memorytalk.errors import BadPath, Guarded

ORIGIN = "origin"
CONFIG_FILE = "metas.json"
MANAGER_FILE = "manager.json"
LAYERS_FOLDER = ".layers"


@dataclass(frozen=True, order=True)
class Address:
    """An address identifies an object or an origin file by its layer, and by its path without the layer's suffix."""

    layer: str
    path: str

    @property
    def location(self) -> str:
        """Return the path in the repository, which for an object ends in the layer's suffix."""
        return self.path if self.layer == ORIGIN else f"{self.path}.{self.layer}"

    @property
    def title(self) -> str:
        return name_of(self.path)

    def __str__(self) -> str:
        return Phrase("meta.address", "{} {!r}", term("layer_name", self.layer), self.path)


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def prefixes(path: str) -> Iterator[str]:
    """Yield `a`, `a/b` and `a/b/c` for the path `a/b/c`."""
    names = path.split("/")
    return ("/".join(names[: end + 1]) for end in range(len(names)))


def parse_address(layer: str, path: str, layers: Collection[str]) -> Address:
    """Normalize a path that a user gave, and raise if no object of this layer can have it."""
    path = clean_path(path)
    if layer != ORIGIN:
        path = clean_path(path.removesuffix(f".{layer}"))
        # The user may give the suffix or leave it out. If a card could have the title `x.card`, that path could mean
        # either this card or the card `x`.
        if path.endswith(f".{layer}"):
            raise bad_path(path, Phrase("path_fault.title_has_suffix", "has a title that itself ends in .{}", layer))
    address = Address(layer, path)
    names = clean_path(address.location).split("/")
    if any(is_control(prefix) for prefix in prefixes(fold(address.location))):
        raise Guarded(
            Phrase(
                "path.control_file_in_layer",
                "{!r} is a control file's path, so it cannot be written or read as {}.",
                address.location,
                layer,
            ),
            hint="`memory.talk meta manager` and `memory.talk meta layers` change control files.",
        )
    # An object's own name ends in its layer's suffix, so only its parent folders are checked.
    for name in names if layer == ORIGIN else names[:-1]:
        if owning_layer := suffix_layer(fold(name), layers):
            raise BadPath(
                Phrase(
                    "path.nested_object",
                    "Path {!r} holds {!r}, whose suffix belongs to the {} layer; objects do not nest.",
                    path,
                    name,
                    owning_layer,
                ),
                hint=f"Choose another name, or edit the {owning_layer} itself.",
            )
    return address


def suffix_layer(name: str, layers: Collection[str]) -> str | None:
    """Return the layer that a name ends in, such as `card` for `x.card`, or None."""
    title, _, suffix = name.rpartition(".")
    return suffix if title and suffix != ORIGIN and suffix in layers else None


def address_of(location: str, layers: Collection[str]) -> Address:
    """Return the address of the object that is at or contains a location. Any other location is an origin file."""
    for prefix in prefixes(location):
        if layer := suffix_layer(name_of(prefix), layers):
            return Address(layer, prefix.removesuffix(f".{layer}"))
    return Address(ORIGIN, location)


def is_control(file: str) -> bool:
    """Return whether a file configures the metas: `metas.json`, a `manager.json` or a layer's definition."""
    return file == CONFIG_FILE or name_of(file) == MANAGER_FILE or file.partition("/")[0] == LAYERS_FOLDER
