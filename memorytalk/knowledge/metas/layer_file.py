"""Parse and validate the YAML file that defines a layer. `docs/layers.md` describes its format.

A layer is a type of object in the team's knowledge, such as a card or an issue.
"""

import re
from dataclasses import asdict
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from memorytalk.base import limits
from memorytalk.base.patterns import Pattern
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold, shorten
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas import plain_yaml
from memorytalk.knowledge.metas.fields import BOOLEANS, Field, describe_type, on_line, path_of
from memorytalk.knowledge.metas.layer import Document, FileRule, Layer
from memorytalk.knowledge.metas.paths import ORIGIN

_HINT = "docs/layers.md describes a layer's file."
# A layer cannot have these names, which are used by routes under /api/metas/, inbox items or file extensions.
_RESERVED = {"act", "check", "commit", "config", "diff", "history", "layers", "managed", "manager", "message"}
_RESERVED |= {"move", "raw", "recent", "revert", "status", "sync", "tree", "work", "md", "json", "yaml"}
# These route names were reserved later, so an existing layer may already have one. Only a new layer may not.
_RESERVED_LATER = {"backlinks", "decide", "held-back", "location"}
_RESERVED_HINT = "memory.talk uses that word itself. Choose another name."

_TEXT = {"type": "string"}
_PATTERN = {"type": "string", "minLength": 1, "maxLength": 500}
_FLAG = {"type": "string", "pattern": f"(?i)^({'|'.join(BOOLEANS)})$"}
# Note-taking programs such as Obsidian add these properties. Every file may have them, but forms do not show them.
_NOTE_PROPERTIES: dict[str, Any] = {
    **dict.fromkeys(("title", "date", "created", "updated"), _TEXT),
    **{name: {"type": "list", "item": _TEXT} for name in ("aliases", "tags", "cssclasses")},
}
_FIELDS = {"type": "object", "additionalProperties": {"$ref": "#/$defs/field"}}


def _object_schema(*required: str, **properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


_FIELD = _object_schema(
    "type",
    type={"enum": ["string", "text", "number", "bool", "date", "enum", "ref", "list", "object"]},
    required=_FLAG,
    description=_TEXT,
    label=_TEXT,
    values={"type": "array", "items": _TEXT, "minItems": 1},
    layer=_TEXT,
    item={"$ref": "#/$defs/field"},
    fields=_FIELDS,
) | {
    "allOf": [
        {"if": {"properties": {"type": {"const": kind}}, "required": ["type"]}, "then": {"required": [key]}}
        for kind, key in {"enum": "values", "ref": "layer", "list": "item", "object": "fields"}.items()
    ]
}
_FILE = _object_schema(
    "pattern",
    pattern=_PATTERN,
    label=_TEXT,
    name=_TEXT,
    description=_TEXT,
    required=_FLAG,
    template=_TEXT,
    format=_object_schema(body={"enum": ["markdown", "text"]}, fields=_FIELDS),
)
_VALIDATOR = Draft202012Validator(
    _object_schema(
        "layer",
        layer=_TEXT,
        description=_TEXT,
        recall=_FLAG,
        object=_object_schema(name=_TEXT, under=_PATTERN, pattern=_PATTERN),
        files={"type": "array", "items": _FILE},
    )
    | {"$defs": {"field": _FIELD}}
)


def parse_layer(text: str, *, builtin: bool = False) -> Layer:
    if len(text.encode()) > limits.LAYER_FILE_BYTES:
        raise Invalid(
            Phrase("layer.file_too_large", "a layer's file may have {:,} bytes", limits.LAYER_FILE_BYTES), hint=_HINT
        )
    definition = plain_yaml.load(text, is_prose=lambda key: key in ("description", "label", "name"))
    if not definition:
        raise Invalid(
            Phrase("layer.file_empty", "the layer's file is empty"),
            hint=f"Start it with `layer: NAME` and `files:`. {_HINT}",
        )
    if error := best_match(_VALIDATOR.iter_errors(definition)):
        where = ".".join(map(str, error.absolute_path)) or Phrase("layer.top_level", "the top level")
        cause = Phrase("layer.fault_at", "at {}, {}", where, _explain(error))
        raise Invalid(on_line(plain_yaml.line_of(text, path_of(error)), cause), hint=_HINT)
    name, description = definition["layer"], definition.get("description", "")
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name):
        raise _bad_name(text, name, hint="Use a short word in lower case: only letters, digits, `_` and `-`.")
    if name in _RESERVED:
        raise _bad_name(text, name, hint=_RESERVED_HINT)
    protocol = {"layer": name, "description": description, "object": None, "files": []}
    if name == ORIGIN:  # Origin has plain files rather than objects, so it has no rules.
        return Layer(name, description, builtin, protocol=protocol)
    if not (files := definition.get("files")):
        raise Invalid(Phrase("layer.no_files", "a layer needs at least one entry under `files`"), hint=_HINT)

    defaults = {"pattern": rf"^(?P<name>[^/]+)\.{name}$", "name": "Name", "under": ".*"}
    object_definition = defaults | definition.get("object", {})
    rules = tuple(_rule(file) for file in files)
    protocol["object"] = object_definition | {"example": f"{{name}}.{name}"}
    protocol["files"] = [_describe_file(file, rule) for file, rule in zip(files, rules, strict=True)]
    return Layer(
        name,
        description,
        builtin,
        recall=_flag(definition, "recall"),
        folder=Pattern(object_definition["pattern"]),
        under=Pattern(object_definition["under"]),
        rules=rules,
        protocol=protocol,
    )


def check_new_name(text: str, name: str) -> None:
    """Raise if the layer that `text` defines may not be added, although a stored layer may have its name."""
    if name in _RESERVED_LATER:
        raise _bad_name(text, name, hint=_RESERVED_HINT)


def _bad_name(text: str, name: str, *, hint: str) -> Invalid:
    cause = Phrase("layer.bad_name", "{!r} cannot name a layer", shorten(name))
    return Invalid(on_line(plain_yaml.line_of(text, ["layer"]), cause), hint=hint)


def _explain(error: ValidationError) -> Phrase:
    given: Any = error.instance
    expected: Any = error.validator_value
    if isinstance(given, str) and given.endswith(","):
        return Phrase("layer.trailing_comma", "{!r} ends with a comma", shorten(given))
    match error.validator:
        case "required":
            missing = next(key for key in expected if key not in given)
            return Phrase("layer.key_missing", "{!r} is a required property", missing)
        case "additionalProperties":
            return Phrase("layer.key_unknown", "{!r} was unexpected", shorten(str(path_of(error)[-1])))
        case "enum":
            return Phrase("layer.not_one_of", "{} is not one of {}", shorten(repr(given)), expected)
        case "type":
            return Phrase("layer.wrong_type", "{} is not {}", shorten(repr(given)), describe_type(expected))
    return Phrase("layer.bad_value", "{} is not allowed: {}", shorten(repr(given)), shorten(error.message, 200))


def _flag(definition: dict[str, Any], key: str) -> bool:
    return BOOLEANS[definition.get(key, "false").strip().lower()]


def _rule(file: dict[str, Any]) -> FileRule:
    declared = file.get("format", {}).get("fields", {})
    note_properties = {name: kind for name, kind in _NOTE_PROPERTIES.items() if name not in map(fold, declared)}
    fields = _field({"type": "object", "fields": declared | note_properties})
    return FileRule(Pattern(file["pattern"]), _flag(file, "required"), file.get("template", ""), fields)


def _field(definition: dict[str, Any]) -> Field:
    kind = definition["type"]
    return Field(
        kind,
        required=_flag(definition, "required"),
        values=tuple(definition.get("values", ())),
        layer=definition.get("layer"),
        item=_field(definition["item"]) if kind == "list" else None,
        fields={name: _field(inner) for name, inner in definition.get("fields", {}).items()},
    )


def _describe_file(file: dict[str, Any], rule: FileRule) -> dict[str, Any]:
    """Describe one kind of file for the web page, which builds its form from this."""
    layout = file.get("format", {})
    return file | {
        "fixed": rule.pattern.fixed,
        "example": rule.pattern.example,
        "required": rule.required,
        "template": rule.template,
        "parsed_template": asdict(Document.read(rule.template, rule.fields)),
        "format": {"body": layout.get("body", "markdown"), "fields": _describe_fields(layout.get("fields", {}))},
        "schema": rule.fields.json_schema(),
    }


def _describe_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _describe_field(definition) for name, definition in fields.items()}


def _describe_field(definition: dict[str, Any]) -> dict[str, Any]:
    described = definition | {"required": _flag(definition, "required")}
    if "item" in definition:
        described["item"] = _describe_field(definition["item"])
    if "fields" in definition:
        described["fields"] = _describe_fields(definition["fields"])
    return described
