"""JSON files of any size, a value at a time."""

import codecs
import json
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import ijson  # type: ignore[import-untyped]

NOT_JSON = (ijson.JSONError, ValueError)
# The C parser gives up on half of a surrogate pair, which a chat that was cut in an emoji has.
_PARSER = ijson.get_backend("python")


def values(file: IO[bytes], *, otherwise: str = "") -> Iterator[Any]:
    """The items of an array. In any other document, what is at the ijson prefix `otherwise`: by default, all of it."""
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    events = _PARSER.parse(codecs.EncodedFile(file, "utf-8", encoding), use_float=True, multiple_values=True)
    if (first := next(events, None)) is not None:
        yield from _PARSER.items(chain([first], events), "item" if first[1] == "start_array" else otherwise)
