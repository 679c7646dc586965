"""Parse the OTLP attributes that memorytalk 5.2 stores with its spans and points."""

import json
from typing import Any

from memorytalk.agents.reading.values import storable

# The ids of the work, worklet and user are dropped because our tables have columns for them. The SHA-256 of typed text
# is dropped because it would let a short secret be guessed.
_DROPPED = {"memorytalk.work.id", "memorytalk.worklet.id", "user.id", "log.record.uid", "memorytalk.input.sha256"}
_CONVERTERS = {"intValue": int, "boolValue": bool, "doubleValue": float}


def read_attributes(stored: str | None) -> dict[str, Any]:
    """Return the attributes with secrets masked. If they are damaged, return {} so that the row is still imported."""
    try:
        pairs = json.loads(stored or "[]", parse_constant=str)
        return {storable(pair["key"]): _value(pair["value"]) for pair in pairs if pair["key"] not in _DROPPED}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _value(typed: dict[str, Any]) -> Any:
    ((kind, value),) = typed.items()
    if kind in _CONVERTERS:
        return _CONVERTERS[kind](value)
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
