"""Decode JSON into the dataclasses of `memorytalk.base.values`. Fields that a newer server adds are ignored."""

from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

_hints = cache(get_type_hints)


def decode(kind: Any, value: Any) -> Any:
    """Convert a parsed JSON value to the type `kind`, building the dataclasses in it. Nothing is validated."""
    if value is None:
        return None
    if get_origin(kind) is UnionType:  # A union is decoded as its first member, which suits `X | None`.
        return decode(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [decode(get_args(kind)[0], entry) for entry in value]
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: decode(hint, value[name]) for name, hint in _hints(kind).items() if name in value})
    return value
