"""Parse JSON files of any size, one value at a time."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import ijson  # type: ignore[import-untyped]

from memorytalk.base import limits
from memorytalk.base.text import shorten

NOT_JSON = (ijson.JSONError, ValueError)
DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# Use the Python parser, because the C parser fails on half of a surrogate pair. An exported chat has one where its
# text was cut in the middle of an emoji.
_PARSER = ijson.get_backend("python")


class _TooDeep(ValueError):
    """A document is nested more deeply than `limits.JSON_DEPTH` allows."""


def values(file: IO[bytes], *, otherwise: str = "") -> Iterator[Any]:
    """Yield the items of a top-level array.

    For any other document, yield the values at the ijson prefix `otherwise`, which by default is the whole document.
    """
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    tokens = _PARSER.basic_parse(codecs.EncodedFile(file, "utf-8", encoding), use_float=True, multiple_values=True)
    events = _PARSER.parse(_not_too_deep(tokens))
    if (first_event := next(events, None)) is not None:
        is_array = first_event[1] == "start_array"  # An event is (prefix, kind, value).
        yield from _PARSER.items(chain([first_event], events), "item" if is_array else otherwise)


def fault(file: IO[bytes], error: Exception) -> str:
    """Describe why `values` could not parse a file, as the rest of a sentence that starts "The file"."""
    if isinstance(error, UnicodeError):
        return "is not UTF-8 text"
    if isinstance(error, _TooDeep):
        return "is nested too deeply"
    if not file.seek(0, os.SEEK_END):
        return "is empty"
    if not (unexpected := re.fullmatch(r"Unexpected symbol (.+) at (\d+)", str(error))):
        return "is cut short, or is not JSON"
    file.seek(0)
    reader = codecs.getreader(json.detect_encoding(file.read(4)))(file, "replace")
    file.seek(0)
    # Read up to the unexpected symbol, to find its line and the last character before it that is not a space.
    characters_left = int(unexpected[2])
    line = last_character_line = 1
    last_character = ""
    while characters_left > 0 and (text := reader.read(limits.MB, min(characters_left, limits.MB))):
        if stripped := text.rstrip():
            last_character, last_character_line = stripped[-1], line + stripped.count("\n")
        characters_left -= len(text)
        line += text.count("\n")
    if last_character == "," and unexpected[1] in ("']'", "'}'"):
        return f"is not JSON: line {last_character_line} has a comma after the last entry"
    return f"is not JSON: line {line} has an unexpected {shorten(unexpected[1], 40)}"


def _not_too_deep(tokens: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Limit the nesting. The parser builds each value's whole path, so 100 KB of brackets would take gigabytes."""
    depth = 0
    for kind, value in tokens:
        if (depth := depth + DEPTH_CHANGE.get(kind, 0)) > limits.JSON_DEPTH:
            raise _TooDeep("It is nested too deeply.")
        yield kind, value
