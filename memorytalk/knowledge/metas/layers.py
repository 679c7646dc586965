"""Load and manage the layers, which are the types of object in the metas, the git repository of the team's knowledge.

A custom layer is a YAML file in `layers/` in the server's data folder, and is picked up when it appears or changes. Its
last valid definition is committed to the repository, so that its objects stay readable if the file breaks.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from memorytalk.base import limits
from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.files import write_atomically
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase
from memorytalk.base.shipped import SHIPPED_LAYERS
from memorytalk.base.text import decode, fold, printable, shorten, tidy
from memorytalk.base.values.metas import LayerInfo
from memorytalk.errors import Conflict, Exists, Invalid, MemoryTalkError, NoLayer, newer_format
from memorytalk.knowledge.metas.guard import PendingCommit
from memorytalk.knowledge.metas.layer import Layer, errors_located_at
from memorytalk.knowledge.metas.layer_file import check_new_name, parse_layer
from memorytalk.knowledge.metas.leaks import refuse_secrets
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import CONFIG_FILE, LAYERS_FOLDER, ORIGIN, Address, address_of
from memorytalk.knowledge.metas.repository import Repository

FORMAT = 1
BUILTIN = (ORIGIN, "issue", "card")


def render_config(names: Iterable[str] = BUILTIN) -> bytes:
    """Return the content of `metas.json`, which has the format version and lists the layers."""
    layers = [{"name": name, "builtin": name in BUILTIN} for name in names]
    return json.dumps({"version": FORMAT, "layers": layers}, indent=2).encode() + b"\n"


class Layers:
    def __init__(self, folder: Path, repository: Repository, after_commit: Callable[[], None]) -> None:
        self._folder, self._repository, self._after_commit = folder, repository, after_commit
        config = self.config()
        if config["version"] > FORMAT:
            raise newer_format(repository.folder, config["version"], FORMAT)
        # This dict is replaced and never mutated, so readers need no lock.
        self.known = {entry["name"]: self._load(entry["name"]) for entry in config["layers"]}
        self._problems: dict[str, str] = {}
        self._loaded_state: object = None

    def config(self) -> dict[str, Any]:
        return dict(json.loads(self._repository.head.read(CONFIG_FILE) or b""))

    def get(self, name: str) -> Layer:
        if name not in self.known:
            self.refresh()
        if name not in self.known:
            cause = self._problems.get(name, Phrase("layer.not_found", "There is no layer {!r}.", shorten(name)))
            raise NoLayer(cause, hint=f"The layers are {', '.join(self.known)}. Add one with `meta layers --add FILE`.")
        return self.known[name]

    def writable(self, name: str) -> Layer:
        """Return a layer, or raise if it is read-only because its definition is broken."""
        layer = self.get(name)
        if problem := self.problem(name):
            raise Conflict(
                Phrase("layer.read_only", "Layer {} is read-only. {}", name, problem), hint=self._repair_hint(name)
            )
        return layer

    def problem(self, name: str) -> str | None:
        """Return the reason why a layer is read-only, or None."""
        if name in self.known and (pattern := self.known[name].runaway_pattern):
            return Phrase("layer.pattern_too_slow", "Its pattern {!r} takes too long to match.", pattern)
        return None if name in BUILTIN else self._problems.get(name)

    def describe(self) -> list[LayerInfo]:
        self.refresh()
        # A file that has never been valid defines no layer, but is listed so that its problem is shown.
        never_adopted = {name: Layer(name) for name in self._problems if name not in self.known}
        return [
            LayerInfo(
                name=name,
                order=order,
                builtin=layer.builtin,
                suffix=None if name == ORIGIN else f".{name}",
                description=layer.description,
                recall=layer.recall,
                read_only=self.problem(name) is not None,
                problem=self.problem(name) or self._problems.get(name),
                protocol=dict(layer.protocol),
            )
            for order, (name, layer) in enumerate((self.known | never_adopted).items())
        ]

    def add(self, text: str, *, insist: bool = False, is_imported: bool = False, by: Actor) -> str:
        """Add or redefine a layer from the text of its YAML file, and return its name."""
        text = tidy(text)
        with errors_located_at(Phrase("layer.its_file", "The layer's file")):
            layer = parse_layer(text)
            if not (is_imported or layer.name in self.known):
                check_new_name(text, layer.name)
        with self._repository.writer:
            self._check(layer)
            if not (insist and may(by, Permission.INSIST)):
                self._refuse_secrets(layer.name, text, by)
            write_atomically(self._files().get(layer.name, self._folder / f"{layer.name}.yaml"), text, mode=0o644)
            self._adopt(layer, text, by)
            self.refresh()
        return layer.name

    @contextmanager
    def receiving(self, layers: Mapping[str, Layer], definitions: Mapping[str, str]) -> Iterator[None]:
        """Switch to these layers while a sync commits them, and switch back if it fails to commit.

        `definitions` has the text of each new or changed definition, by its path in the repository.
        """
        for name in layers.keys() - self.known.keys():
            self._check(layers[name])
        for name in layers:
            file = self._files().get(name, self._folder / f"{name}.yaml")
            # Write the file before the commit, because after a crash an old file would undo the new definition. A
            # broken file is someone's unfinished edit, so leave it alone.
            if (text := definitions.get(definition_file(name))) and not (name in self._problems and file.exists()):
                write_atomically(file, text, mode=0o644)
        layers_before = self.known
        self.known = dict(layers)
        commit_before = self._repository.head.commit
        try:
            yield
        except BaseException:
            if self._repository.head.commit == commit_before:
                self.known = layers_before
            raise
        self.refresh()

    def refresh(self) -> None:
        """Pick up changes in the layers folder. If there are none, this costs only a few `stat` calls."""
        if self._folder_state() == self._loaded_state:
            return
        with self._repository.writer:
            state, files = self._folder_state(), self._files()
            problems: dict[str, str] = {
                name: Phrase("layer.file_missing", "{}.yaml is missing.", name)
                for name in self.known
                if name not in (*BUILTIN, *files)
            }
            for name, file in files.items():
                try:
                    self._load_file(name, file)
                except MemoryTalkError as error:
                    problems[name] = error.message
            self._problems, self._loaded_state = problems, state

    def _load_file(self, name: str, file: Path) -> None:
        with errors_located_at(printable(file.name)):
            try:
                with file.open("rb") as opened:
                    # Read no more than a file of the largest allowed size would take in UTF-16, with its byte order
                    # mark and one more character. That is enough for `parse_layer` to refuse a larger file.
                    text = tidy(decode(opened.read(2 * limits.LAYER_FILE_BYTES + 4)) or "")
            except OSError as error:
                raise Invalid(Phrase("layer.unreadable", "cannot be read: {}", error.strerror)) from error
            if text == self._committed(name):
                return
            layer = parse_layer(text)
            if layer.name not in self.known:
                check_new_name(text, layer.name)
            if layer.name != name:
                raise Invalid(
                    Phrase(
                        "layer.wrong_file_name", "it defines {!r}, so it must be named {}.yaml", layer.name, layer.name
                    )
                )
        self._check(layer)
        self._adopt(layer, text, SYSTEM)

    def _check(self, layer: Layer) -> None:
        """Raise if a definition conflicts with what is stored. This is rare enough to scan the whole tree."""
        if layer.name in BUILTIN:
            raise Exists(
                Phrase("layer.built_in", "{} is a built-in layer and cannot be redefined.", layer.name),
                hint="Choose another name.",
            )
        files = [file for file, _ in self._repository.head.walk("")]
        if layer.name in self.known:
            for address in sorted({address_of(file, self.known) for file in files}):
                if address.layer == layer.name:
                    self._check_object(layer, address)
            return
        for file in files:
            if address_of(fold(file), [*self.known, layer.name]).layer == layer.name:
                raise Exists(
                    Phrase("layer.suffix_in_use", "A name in {!r} already ends in .{}.", file, layer.name),
                    hint="Move that path first.",
                )

    def _check_object(self, layer: Layer, address: Address) -> None:
        try:
            layer.check(address, self._repository.head.files(address))
        except MemoryTalkError as error:
            raise Invalid(
                Phrase("layer.does_not_fit", "The new definition does not fit what is stored. {}", error.message),
                hint="Change the layer in steps: allow both forms, edit the objects, then drop the old form.",
            ) from error

    def _refuse_secrets(self, name: str, text: str, by: Actor) -> None:
        file = definition_file(name)
        stored = [(ORIGIN, file, self._repository.head.read(file) or b"")]
        refuse_secrets([PendingCommit(CommitMessage(ORIGIN, ""), {file: text.encode()})], stored, by=by)

    def _adopt(self, layer: Layer, text: str, by: Actor) -> None:
        """Start using a definition, and commit it if it has changed."""
        # Register it before the commit, so that the commit's listeners read objects with the new definition.
        layers_before = self.known
        self.known = layers_before | {layer.name: layer}
        if text == self._committed(layer.name):
            return
        files = {CONFIG_FILE: render_config(self.known), definition_file(layer.name): text.encode()}
        message = CommitMessage(ORIGIN, f"{'change' if layer.name in layers_before else 'add'} layer {layer.name}")
        try:
            self._repository.commit([PendingCommit(message, files, control=files)], by=by, layers=layers_before)
        except BaseException:
            self.known = layers_before
            raise
        self._repository.start_branch(layer.name)
        self._after_commit()

    def _load(self, name: str) -> Layer:
        return _builtin_layer(name) if name in BUILTIN else parse_layer(self._committed(name) or "")

    def _committed(self, name: str) -> str | None:
        data = self._repository.head.read(definition_file(name))
        return None if data is None else data.decode()

    def _files(self) -> dict[str, Path]:
        files = sorted(self._folder.iterdir()) if self._folder.is_dir() else []
        return {
            printable(file.stem.lower()): file
            for file in files
            if file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".") and file.is_file()
        }

    def _folder_state(self) -> object:
        try:
            with os.scandir(self._folder) as entries:
                return {(entry.name, entry.stat().st_mtime_ns, entry.stat().st_size) for entry in entries}
        except OSError:
            return ()

    def _repair_hint(self, name: str) -> str:
        return (
            f"Mend {self._folder / name}.yaml. Its last good text is {self._repository.folder / definition_file(name)}."
        )


@cache
def _builtin_layer(name: str) -> Layer:
    return parse_layer((SHIPPED_LAYERS / f"{name}.yaml").read_text(encoding="utf-8"), builtin=True)


def definition_file(name: str) -> str:
    return f"{LAYERS_FOLDER}/{name}.yaml"
