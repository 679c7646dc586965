"""A transaction stages edits to the metas in memory, so that they are committed together or not at all.

The metas are the team's knowledge, stored in git. An object is one card, issue or other entry, and its layer is its
type. An origin file is outside material, which is stored unchanged. A control file, such as `manager.json`, is
configuration.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from memorytalk.base import limits
from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase
from memorytalk.errors import Exists, Invalid, NotFound
from memorytalk.knowledge.metas.guard import PendingCommit, check_size
from memorytalk.knowledge.metas.layer import Document
from memorytalk.knowledge.metas.layers import Layers
from memorytalk.knowledge.metas.leaks import refuse_secrets
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import MANAGER_FILE, ORIGIN, Address, address_of, is_control
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.validation import check_object

# With these verbs the writer affirms that the object is true. A move, relink, dispute or revert only rewrites it.
_AFFIRMING = ("write", "edit", "decide", "confirm", "keep")


def not_found(address: Address) -> NotFound:
    return NotFound(
        Phrase("meta.not_found", "There is no {}.", address),
        hint="Find it with `memory.talk meta tree` or `memory.talk search`.",
    )


def link_target(snapshot: Snapshot, target: Address) -> Address | None:
    """Return the existing object that a link points to, or None.

    `path#part` points into an object, but a title may contain `#` too, so the longest existing path wins.
    """
    path = target.path
    # No stored path is longer than the limit, so skip the longer candidates without looking each one up.
    if len(path) > limits.PATH_CHARACTERS:
        path = path[: limits.PATH_CHARACTERS + 1].rpartition("#")[0]
    while path:
        if snapshot.has(Address(target.layer, path)):
            return Address(target.layer, path)
        path = path.rpartition("#")[0]
    return None


class Transaction:
    """A transaction holds the edits staged on top of the `base` snapshot. `Metas.change` creates and commits it.

    Each edit has a verb, such as "edit" or "decide", which goes into the commit's subject and affects review.
    """

    def __init__(
        self,
        base: Snapshot,
        layers: Layers,
        by: Actor = SYSTEM,
        *,
        insist: bool = False,
        missing: Callable[[Address], NotFound] = not_found,
    ) -> None:
        self.base = base
        self.by = by
        self._missing = missing
        self._insist = insist
        # These `Name: value` lines end the message of each commit.
        self.trailers: dict[str, str] = {}
        # After the commit, this maps each changed layer to its new commit.
        self.commits: dict[str, str] = {}
        # This is the writer's working directory, if the writer is on this machine.
        self.directory: Path | None = None
        # This maps each object that the writer affirms to be true to the verb that did so.
        self.affirmed: dict[Address, str] = {}
        # This maps each staged object to the verbs of all its edits.
        self.verbs: dict[Address, set[str]] = {}
        self._layers = layers
        self._warnings: list[str] = []
        # This has the staged origin files and control files, by layer and path. None stands for a removal.
        self._staged: dict[str, dict[str, bytes | None]] = {}
        # This has all the files of each staged object. A removed object has none.
        self._objects: dict[Address, dict[str, str]] = {}
        self._summaries: dict[str, str] = {}
        self._control: set[str] = set()
        self._required: set[Address] = set()
        self._from_history: list[tuple[str, str, bytes]] = []

    def exists(self, address: Address) -> bool:
        return bool(self._objects[address]) if address in self._objects else self.base.has(address)

    def touches(self, address: Address) -> bool:
        """Return whether the staged edits really change an object."""
        if address in self._objects:
            return self._objects[address] != self.base.files(address)
        return address.location in self._staged.get(address.layer, ())

    def touched(self) -> list[Address]:
        origin = (Address(ORIGIN, file) for file in self._staged.get(ORIGIN, ()) if not is_control(file))
        return [*filter(self.touches, self._objects), *origin]

    def stored(self, address: Address, file: str = "readme.md") -> Document:
        """Return one of an object's files as it was before this transaction."""
        return self._layers.get(address.layer).read(file, self.base.files(address).get(file, ""))

    def require(self, address: Address) -> None:
        if not self.exists(address):
            raise self._missing(address)
        self._required.add(address)

    def require_free(self, address: Address) -> None:
        if self.exists(address):
            next_step = "Choose another name" if address.layer == ORIGIN else "Change it with `memory.talk meta edit`"
            raise Exists(Phrase("meta.exists", "The {} exists.", address), hint=f"{next_step}.")

    def files(self, address: Address) -> dict[str, str]:
        return dict(self._objects[address]) if address in self._objects else self.base.files(address)

    def document(self, address: Address, file: str = "readme.md") -> Document:
        """Return one of an object's files as it is with the staged edits. A missing file reads as empty."""
        return self._layers.get(address.layer).read(file, self.files(address).get(file, ""))

    def put(self, address: Address, files: Mapping[str, str], verb: str) -> None:
        """Replace all of an object's files. They are validated later, by `drafts`."""
        self._layers.writable(address.layer)  # This raises if the layer is read-only.
        self._objects[address] = dict(files)
        self.verbs.setdefault(address, set()).add(verb)
        if verb in _AFFIRMING:
            self.affirmed[address] = verb
        self._summaries.setdefault(address.layer, f"{verb} {address.path}")

    def revise(
        self, address: Address, verb: str, fields: Mapping[str, Any], body: str | None = None, file: str | None = None
    ) -> None:
        """Set the fields and body of one file, by default the main one. A new object starts from its templates."""
        layer = self._layers.writable(address.layer)
        if (file := file or layer.main_file) is None:
            raise Invalid(
                Phrase("meta.no_main_file", "A {} has no main file for fields or a body.", layer.name),
                hint="Give whole files with --put.",
            )
        files = self.files(address) or layer.templates()
        self.put(address, files | {file: layer.revise(file, files.get(file, ""), fields, body)}, verb)

    def remove(self, address: Address) -> None:
        self.require(address)
        if address.layer == ORIGIN:
            self.put_file(ORIGIN, address.path, data=None, summary=f"delete {address.path}")
        else:
            self.put(address, files={}, verb="delete")

    def put_file(self, layer: str, file: str, data: bytes | None, summary: str) -> None:
        """Stage an origin file or a control file, which have no schema. None removes the file."""
        self._summaries.setdefault(layer, summary)
        if is_control(file):
            self._control.add(file)
        if data != self.base.read(file):
            self._staged.setdefault(layer, {})[file] = data

    def put_any_file(self, layer: str, file: str, data: bytes | None, verb: str, summary: str) -> None:
        """Stage a file by its path in the repository, whether or not it is part of an object. None removes it."""
        if layer == ORIGIN or is_control(file):
            self.put_file(layer, file, data, summary)
            return
        address = address_of(file, [layer])
        files, name = self.files(address), file.removeprefix(f"{address.location}/")
        files.pop(name, None)
        self.put(address, files if data is None else files | {name: data.decode(errors="replace")}, verb)

    def summarize(self, layer: str, summary: str) -> None:
        """Set the subject of a layer's commit."""
        self._summaries[layer] = summary

    def drafts(self) -> list[PendingCommit]:
        """Validate each staged object, and return a pending commit for each layer that really changes."""
        staged = {layer: dict(files) for layer, files in self._staged.items()}
        control = set(self._control)
        for address, files in self._objects.items():
            stored = self.base.files(address)
            for name in stored | files:
                if stored.get(name) != files.get(name):
                    file = f"{address.location}/{name}"
                    data = files[name].encode() if name in files else None
                    check_size(file, len(data or b""), address.layer)
                    staged.setdefault(address.layer, {})[file] = data
            if files:
                check_object(self._layers.get(address.layer), address, files)
            elif self.base.read(manager := f"{address.location}/{MANAGER_FILE}") is not None:
                # Remove the deleted object's manager file too, or its folder would remain as an object with no files.
                staged.setdefault(address.layer, {})[manager] = None
                control.add(manager)
        # A shared Action trailer lets the commits of one action be found and reverted together.
        trailers = self.trailers | ({"Action": secrets.token_hex(8)} if len(staged) > 1 else {})
        return [
            PendingCommit(CommitMessage(layer, self._summaries[layer], trailers), staged[layer], control)
            for layer in self._layers.known
            if layer in staged
        ]

    def exempt_from_secret_check(self, layer: str, file: str, data: bytes) -> None:
        """Exempt this content from the check for secrets, because git's history already contains it."""
        self._from_history.append((layer, file, data))

    def refuse_secrets(self, drafts: list[PendingCommit]) -> None:
        """Raise if the commits add what looks like a secret, unless the writer insists and is permitted to."""
        if not (self._insist and may(self.by, Permission.INSIST)):
            refuse_secrets(drafts, self._already_committed(), by=self.by)

    def warn(self, warning: str) -> None:
        self._warnings.append(warning)

    def warnings(self) -> list[str]:
        """Return the warnings that were added, and one for each dangling link in a staged object."""
        return self._warnings + [
            link.dangling_warning
            for address, files in self._objects.items()
            for link in self._layers.get(address.layer).links(files)
            if link.must_exist and not self._objects.get(link.target) and not link_target(self.base, link.target)
        ]

    def _already_committed(self) -> Iterator[tuple[str, str, bytes]]:
        """Yield the already committed files that this transaction uses. A secret in them is not a new leak."""
        yield from self._from_history
        for address in self._required | self._objects.keys():
            yield from ((address.layer, file, blob.data) for file, blob in self.base.walk(address.location))
