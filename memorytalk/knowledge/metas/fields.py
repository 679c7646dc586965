"""Convert and validate the fields in an object's front matter, by the types that its layer declares.

An object is a card, an issue or another entry of the team's knowledge, and its layer is the schema for that kind.
"""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from memorytalk.base import limits
from memorytalk.base.phrases import Phrase, combined, joined, term
from memorytalk.base.text import fold, shorten
from memorytalk.errors import Fault, Invalid, TooLarge
from memorytalk.knowledge.metas import dates

BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_WIKI_LINK = re.compile(r"\[\[([^|\]]+)(\|[^\]]*)?\]\]")
_HASHTAGS = re.compile(r"(#[^\W\d]\S*+\s*+)++")
_JSON_TYPES = {"number": "number", "bool": "boolean", "list": "array", "object": "object"}
_PYTHON_TYPES: dict[str, type | tuple[type, ...]] = {"number": (int, float), "bool": bool, "list": list}
_EXPECTED = {
    "number": Phrase("expected.number", "a number"),
    "boolean": Phrase("expected.boolean", "true or false"),
    "array": Phrase("expected.list", "a list"),
    "object": Phrase("expected.object", "a set of fields"),
}
_MAX_FAULTS = 50
_MAX_CAUSES_SHOWN = 5
_HINT = "`memory.talk meta layers` shows each layer's fields."


@dataclass(frozen=True)
class Field:
    """A `Field` describes the type of a value. A list has an `item` type, and an object has named `fields`."""

    type: str
    required: bool = False
    values: tuple[str, ...] = ()
    # This is the layer that a `ref` points into. On a `string`, it marks text that may or may not be such a path.
    layer: str | None = None
    item: "Field | None" = None
    fields: Mapping[str, "Field"] = field(default_factory=dict)

    def check(self, value: Any, line_of: Callable[[list[str | int]], int | None] = lambda _path: None) -> Any:
        """Return the value converted to this type, or raise `Invalid` with the causes and their line numbers."""
        value = self.typed(value)
        _check_storable(value)
        if errors := list(self._validator.iter_errors(value)):
            distinct_errors = list({_explain(error): error for error in errors}.items())[:_MAX_CAUSES_SHOWN]
            causes = [on_line(line_of(path_of(error)), cause) for cause, error in distinct_errors]
            faults = list(dict.fromkeys(fault for error in errors[:_MAX_FAULTS] for fault in _locate(error)))
            raise Invalid(joined("; ", causes), hint=_HINT, faults=faults)
        return value

    def typed(self, value: Any) -> Any:
        """Convert text to this type, and an empty value to None. Anything else is left for `check` to report."""
        if value is None or value == "":
            return None
        if isinstance(value, str) and self.type not in ("string", "text"):
            value = self._from_text(value.strip())
        if self.item and isinstance(value, list):
            return [typed for entry in value if (typed := self.item.typed(entry)) is not None]
        if self.type == "object" and isinstance(value, dict):
            return self._typed_fields(value)
        return value

    def has_shape(self, value: Any) -> bool:
        """Return whether code can safely use the value as this type. This is much quicker than `check`."""
        if self.item:
            return isinstance(value, list) and all(map(self.item.has_shape, value))
        if self.type == "object":
            return isinstance(value, dict) and all(
                inner.has_shape(value[name]) if name in value else not inner.required
                for name, inner in self.fields.items()
            )
        return isinstance(value, _PYTHON_TYPES.get(self.type, str))

    def as_given(self, name: str, value: Any) -> Any:
        """Return a caller's value for the field `name`, with a lone string for a list of strings wrapped in a list.

        Otherwise `typed` would split the string at its commas, as it does for text that is read from a file.
        """
        is_list = name in self.fields and self.fields[name].item == Field("string")
        return [value] if is_list and isinstance(value, str) and value[:1] not in ("", "[") else value

    def name_for(self, given: str) -> str:
        """Return the declared name of a field, matching `given` without regard to case."""
        return given if given in self.fields else next((n for n in self.fields if fold(n) == fold(given)), given)

    def map_paths(self, value: Any, change: Callable[[str, "Field", str], str], name: str = "") -> Any:
        """Return the value with each link in it replaced by `change(top-level field name, field, path)`."""
        if self.layer and isinstance(value, str):
            return change(name, self, value)
        if self.item and isinstance(value, list):
            return [self.item.map_paths(entry, change, name) for entry in value]
        if isinstance(value, dict):
            return {
                key: self.fields[key].map_paths(entry, change, name or key) if key in self.fields else entry
                for key, entry in value.items()
            }
        return value

    def json_schema(self) -> dict[str, Any]:
        if self.type == "enum":
            return {"enum": list(self.values)}
        schema: dict[str, Any] = {"type": _JSON_TYPES.get(self.type, "string")}
        if self.type == "date":
            schema["format"] = "date"
        if self.item:
            schema["items"] = self.item.json_schema()
        if self.type == "object":
            schema["properties"] = {name: inner.json_schema() for name, inner in self.fields.items()}
            schema["required"] = [name for name, inner in self.fields.items() if inner.required]
            schema["additionalProperties"] = False
        return schema

    @cached_property
    def _validator(self) -> Draft202012Validator:
        return Draft202012Validator(self.json_schema(), format_checker=Draft202012Validator.FORMAT_CHECKER)

    def _typed_fields(self, given: dict[str, Any]) -> dict[str, Any]:
        typed: dict[str, Any] = {}
        for key, value in given.items():
            name = self.name_for(key)
            if name in typed:
                raise Invalid(
                    Phrase("meta_fields.duplicate_key", "duplicate key {!r}", name), hint="Give each field once."
                )
            typed[name] = self.fields[name].typed(value) if name in self.fields else value
        if isinstance(typed.get("tags"), list):
            typed["tags"] = _tags(typed["tags"])
        # An empty field counts as absent. An undeclared one remains, so that validation can report its name.
        return {name: value for name, value in typed.items() if value is not None or name not in self.fields}

    def _from_text(self, text: str) -> Any:
        """Convert text to this field's type. Text that cannot be converted is returned, for validation to reject."""
        if self.type in ("number", "bool", "date", "enum") and text not in self.values:
            text = re.split(r"\s#", text)[0].rstrip().removesuffix(",")  # Drop a trailing comment or comma.
        normalized = unicodedata.normalize("NFKC", text)
        # An enum is matched first, because `null` may be one of its values.
        if self.type == "enum" and (matches := [value for value in self.values if fold(value) == fold(text)]):
            return text if text in matches else matches[0]
        if text in ("", "~", "null"):
            return None
        match self.type:
            case "number" if _NUMBER.fullmatch(normalized) and math.isfinite(float(normalized)):
                return int(normalized) if normalized.lstrip("+-").isdigit() else float(normalized)
            case "bool":
                return BOOLEANS.get(normalized.lower(), text)
            case "date" if len(found := dates.readings(text)) == 1:
                return found[0].isoformat()
            case "ref":
                if wiki_link := _WIKI_LINK.fullmatch(text):
                    text = wiki_link[1].removesuffix(".md").removesuffix("/readme")
                return unicodedata.normalize("NFC", text).removesuffix(f".{self.layer}")
            case "list":
                return value if isinstance(value := _json_or_text(text), list) else self._entries(text)
            case "object":
                return _json_or_text(text)
        return text

    def _entries(self, text: str) -> list[str]:
        """Split a list of plain words at commas.

        Paths, sentences, numbers and dates may contain commas, so they are not split.
        """
        item = self.item
        if item is None or item.type not in ("string", "enum") or item.layer or text in item.values:
            return [text]
        return [entry.strip() for entry in re.split("[,，、]", text)]


def _tags(entries: list[Any]) -> list[Any]:
    """Split an entry of hashtags, so that `#a #b` becomes the tags `a` and `b`."""
    tags = []
    for entry in entries:
        is_hashed = isinstance(entry, str) and _HASHTAGS.fullmatch(entry)
        tags += [word[1:] for word in entry.split()] if is_hashed else [entry]
    return tags


def path_of(error: ValidationError) -> list[str | int]:
    """Return the path to the invalid value, or to the first key that is not allowed."""
    schema: Any = error.schema
    given: Any = error.instance
    if error.validator != "additionalProperties":
        return list(error.absolute_path)
    return [*error.absolute_path, next(key for key in given if key not in schema["properties"])]


def on_line(line: int | None, cause: str) -> str:
    return Phrase("meta_fields.on_line", "line {}: {}", line, cause) if line else cause


def describe_type(json_type: str) -> Phrase:
    return _EXPECTED.get(json_type, Phrase("expected.text", "text"))


def _check_storable(value: Any) -> None:
    """Refuse a value that is too large, too deep or not text.

    This runs before validation, because processing a huge value would block every other writer.
    """
    pending = [(value, 0)]
    value_count = character_count = 0
    while pending:
        value, depth = pending.pop()
        if depth > limits.YAML_DEPTH:
            raise Invalid(
                Phrase("meta_fields.too_deep", "a field is nested more than {} deep", limits.YAML_DEPTH), hint=_HINT
            )
        if isinstance(value, str):
            if "\0" in value:
                raise Invalid(
                    Phrase("meta_fields.nul_character", "a field holds a NUL character, so it is not text"),
                    hint="Remove it.",
                )
            character_count += len(value)
        elif isinstance(value, list | dict):
            value_count += len(value)
            if value_count > limits.YAML_NODES:
                raise Invalid(
                    Phrase("meta_fields.too_many_values", "the fields hold more than {:,} values", limits.YAML_NODES),
                    hint="Give fewer.",
                )
            pending += [(entry, depth + 1) for entry in (value.values() if isinstance(value, dict) else value)]
    if character_count > limits.OBJECT_FILE_BYTES:
        raise TooLarge(
            Phrase(
                "meta_fields.too_large",
                "The fields hold {:,} characters; a file may have {} MB.",
                character_count,
                limits.OBJECT_FILE_BYTES // limits.MB,
            ),
            hint="Store long material as origin, and link to it.",
        )


def _json_or_text(text: str) -> Any:
    """Parse a JSON list or object, or else return the text. Numbers stay text until a field's type converts them."""
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            value = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
            json.dumps(value, ensure_ascii=False).encode()  # Refuses lone surrogates.
            return value
    return text


def _locate(error: ValidationError) -> list[Fault]:
    field_path = tuple(map(str, error.absolute_path))
    if error.validator != "required":
        return [Fault(message=_explain(error), field=field_path)]
    required: Any = error.validator_value
    given: Any = error.instance
    return [
        Fault(message=_explain(error), field=(*field_path, key), missing=True) for key in required if key not in given
    ]


def _explain(error: ValidationError) -> str:
    name = ".".join(map(str, error.absolute_path))
    prefix = f"{name}." if name else ""
    schema: Any = error.schema
    value: Any = error.instance
    match error.validator:
        case "additionalProperties":
            unknown_names = ", ".join(repr(shorten(prefix + key)) for key in value if key not in schema["properties"])
            declared_names = ", ".join(schema["properties"]) or Phrase("meta_fields.none", "none")
            return Phrase("meta_fields.unknown", "unknown field {} (known: {})", unknown_names, declared_names)
        case "required":
            missing = [combined("'{}'", term("field", prefix + key)) for key in schema["required"] if key not in value]
            return Phrase("meta_fields.required", "field {} is required", joined(", ", missing))
        case "enum":
            expected = Phrase("expected.one_of", "one of {}", ", ".join(schema["enum"]))
        case "format":
            readings = dates.readings(value)
            expected = Phrase("expected.date", "a date such as 2031-02-03")
            if len(readings) == 2:
                expected = Phrase("expected.either_date", "written as {} or {}", *readings)
        case _:
            expected = describe_type(schema["type"])
    return Phrase(
        "meta_fields.wrong_value", "field {!r} must be {}, not {}", term("field", name), expected, shorten(repr(value))
    )
