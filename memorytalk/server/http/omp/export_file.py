"""Read an Open Memory Protocol export of any size, one memory at a time."""

import codecs
from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any

import ijson  # type: ignore[import-untyped]

from memorytalk.base import limits
from memorytalk.base.json_stream import DEPTH_CHANGE
from memorytalk.base.text import shorten
from memorytalk.errors import Invalid, TooLarge

_HINT = "Send the whole of what `GET /v1/export` gave. Nothing was imported."


class ExportFile:
    """An uploaded export. It is validated in full when opened, so that a truncated file imports nothing."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        # For the top-level fields `memories` and `conflict`: the parser's first event, and the value if it is a scalar.
        self._fields: dict[str, tuple[str, object]] = {}
        try:
            self._read_through()
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            # Use only the first line of the parser's message, because the others quote the file.
            cause = shorten(str(error).partition("\n")[0]) if isinstance(error, ijson.JSONError) else "a bad value"
            raise Invalid(f"The body is not valid JSON: {cause.rstrip('.')}.", hint=_HINT) from None
        if self._fields.get("memories") != ("start_array", None):
            raise Invalid("The body must be an object whose `memories` is an array.", hint=_HINT)

    @property
    def conflict(self) -> object:
        """Return the body's `conflict` field, which the caller must validate."""
        event, value = self._fields.get("conflict", ("null", None))
        # For an array or an object, return the parser's event, so that validation fails instead of seeing None.
        return event if event in DEPTH_CHANGE else value

    def records(self) -> Iterator[object]:
        return map(_with_floats, ijson.items(self._rewound(), "memories.item"))

    def _read_through(self) -> None:
        """Parse the whole file to check its syntax, nesting and record sizes, and fill in `_fields`."""
        file = _RecordSizeLimit(self._rewound())
        depth = 0
        key = None
        for event, value in ijson.basic_parse(file):
            if depth == 1 and event == "map_key":
                key = value
            elif depth == 1 and key in ("memories", "conflict") and event != "end_map":
                self._fields[key] = event, value
            depth += DEPTH_CHANGE.get(event, 0)
            if depth <= 2:  # Depth 2 is the `memories` array, so the parser is between records.
                file.record_bytes = 0
            elif depth > limits.JSON_DEPTH:
                raise Invalid(f"The body is nested more than {limits.JSON_DEPTH} deep.", hint=_HINT)

    def _rewound(self) -> IO[bytes]:
        self._file.seek(0)
        if self._file.read(3) != codecs.BOM_UTF8:
            self._file.seek(0)
        return self._file


class _RecordSizeLimit:
    """This file wrapper refuses an oversized record, because the parser loads a whole value into memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.record_bytes = 0

    def read(self, size: int) -> bytes:
        if self.record_bytes > limits.REQUEST_BYTES:
            raise TooLarge(f"One record is larger than {limits.REQUEST_BYTES:,} bytes.", hint="Take it out.")
        data = self._file.read(size)
        self.record_bytes += len(data)
        return data


def _with_floats(value: Any) -> Any:
    """Turn decimals into floats. The parser has an option for this, but it then refuses integers beyond 64 bits."""
    if isinstance(value, dict):
        return {name: _with_floats(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_with_floats, value))
    return float(value) if isinstance(value, Decimal) else value
