"""Parse the values that the transcript formats share, such as times, token counts and message content."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from memorytalk.agents.reading.events import Moved
from memorytalk.base.masking import sanitized

ROUND_CHARACTERS = 20_000
_TYPE_NAME = re.compile(r"[\w.:-]{1,60}", re.ASCII)
_MOST_TYPE_NAMES = 4
_NESTED_RECORDS = ("payload", "item", "part", "event", "attachment")

Record = Mapping[str, Any]
# Notes are a reader's state for one file. They are stored unmasked as JSON with the read position, so they must not
# contain any of the conversation's text.
Notes = dict[str, Any]


class UnknownRecordError(Exception):
    """A reader raises this for a kind of record that it does not know."""

    def __init__(self, kind: str = "") -> None:
        super().__init__(kind)
        self.kind = kind


def kind_of(record: object) -> str:
    """Name a record by its type and the types nested in it, such as `event_msg/item_completed/Plan`.

    The name contains none of the conversation's text.
    """
    names = []
    while isinstance(record, dict):
        if isinstance(name := record.get("type"), str) and _TYPE_NAME.fullmatch(name):
            names.append(sanitized(name))
        record = next((record[key] for key in _NESTED_RECORDS if key in record), None)
    return "/".join(names[:_MOST_TYPE_NAMES]) or "untyped"


def iso_ns(text: str) -> int:
    return round(datetime.fromisoformat(text).timestamp() * 1e6) * 1000


def milliseconds_ns(milliseconds: float) -> int:
    return int(milliseconds) * 1_000_000


def moved(at_ns: int, directory: object) -> Iterator[Moved]:
    """Yield a `Moved` event if a record names a directory."""
    if directory and isinstance(directory, str):
        yield Moved(at_ns, directory)


def counts(usage: Record, *names: str) -> list[int]:
    return [int(usage.get(name) or 0) for name in names]


def text_of(content: Any) -> str:
    """Return the text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return spelled_out(content)


def spelled_out(value: Any) -> str:
    """Format a value as `name: value` lines.

    JSON is not used, because its escapes would hide words from search and secrets from masking.
    """
    if isinstance(value, dict):
        return "\n".join(f"{name}: {spelled_out(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return " ".join(map(spelled_out, value))
    return "" if value is None else str(value)


def storable(text: str) -> str:
    """Mask the secrets in a text, and cut out its middle if it is too long to store as one message."""
    text = sanitized(text)
    if len(text) <= ROUND_CHARACTERS:
        return text
    half = ROUND_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
