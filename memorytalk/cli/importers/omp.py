"""Read an Open Memory Protocol export, or a bare list of its memories. The server validates each record."""

from collections.abc import Iterator
from typing import IO

from memorytalk.base.json_stream import NOT_JSON, fault, values
from memorytalk.cli.importers.exports import hint_for
from memorytalk.errors import Invalid

_HINT = "Give what `memory.talk memory export` or `GET /v1/export` wrote. Nothing was imported."


def read(file: IO[bytes]) -> Iterator[object]:
    """Return the export's records. The whole file is parsed first, so that a truncated file imports nothing."""
    try:
        is_empty = True
        for record in _records(file):
            if is_empty and (hint := hint_for(record)):
                raise Invalid("The file is not an OMP export.", hint=hint)
            is_empty = False
        # An export without records must still have an empty list. A file with no list at all is refused.
        if is_empty and list(values(file, otherwise="memories")) != [[]]:
            raise Invalid("The file has no list of `memories`.", hint=_HINT)
    except NOT_JSON as error:
        raise Invalid(f"The file {fault(file, error)}.", hint=_HINT) from error
    return _records(file)


def _records(file: IO[bytes]) -> Iterator[object]:
    return values(file, otherwise="memories.item")
