"""Parse and validate the control files that a sync fetches: `metas.json`, `manager.json` and layer definitions.

A control file is configuration rather than knowledge. `metas.json` lists the layers, which are the types of object, and
a `manager.json` names the work (task) that is told of changes in its folder.
"""

import json
from contextlib import suppress
from typing import Any

from memorytalk.base.text import decode, tidy
from memorytalk.errors import Guarded, Invalid
from memorytalk.knowledge.metas.layer import Layer, errors_located_at
from memorytalk.knowledge.metas.layer_file import parse_layer
from memorytalk.knowledge.metas.layers import BUILTIN, definition_file
from memorytalk.knowledge.metas.paths import CONFIG_FILE, LAYERS_FOLDER


def json_object(data: bytes | None) -> dict[str, Any]:
    """Parse a JSON object. Return an empty dict if the data is invalid or is another kind of value."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(data or b""), dict):
            return value
    return {}


def layer_names(config: bytes | None) -> list[str]:
    entries = json_object(config).get("layers")
    return [str(e.get("name")) for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []


def is_definition(file: str) -> bool:
    return file.partition("/")[0] == LAYERS_FOLDER


def read_definition(file: str, data: bytes | None) -> Layer:
    """Parse a fetched layer definition. Raise if it is invalid, or if it was removed (`data` is None)."""
    if data is None:
        raise Guarded(f"{file!r} defines a layer, and cannot be removed.")
    with errors_located_at(file):
        text = decode(data) or ""
        if tidy(text).encode() != data:
            raise Invalid("it must be UTF-8, with Unix line ends")
        layer = parse_layer(text)
        if layer.name in BUILTIN or file != definition_file(layer.name):
            raise Invalid(f"it cannot define the layer {layer.name!r}")
    return layer


def check_control(file: str, data: bytes | None) -> None:
    """Raise unless `data` is valid content for this control file. None means that the file was removed."""
    if is_definition(file):
        read_definition(file, data)
    elif file == CONFIG_FILE:
        if not json_object(data):
            raise Guarded(f"{CONFIG_FILE} must stay, as a JSON object.")
    elif data is not None and not isinstance(json_object(data).get("work"), str):
        raise Invalid(f"{file!r} does not name a work.")
