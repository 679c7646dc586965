"""OTLP attributes as 5.2 stores them."""

import json
from typing import Any

from memorytalk.agents.reading.values import storable

# The first three have columns here. A digest of typed text would let a short secret be guessed.
_DROPPED = {"memorytalk.work.id", "memorytalk.worklet.id", "user.id", "log.record.uid", "memorytalk.input.sha256"}
_PLAIN = {"intValue": int, "boolValue": bool, "doubleValue": float}


def read_attributes(stored: str | None) -> dict[str, Any]:
    """With secrets masked. Damaged ones count as none, which costs a span or a round only its details."""
    try:
        pairs = json.loads(stored or "[]", parse_constant=str)
        return {storable(pair["key"]): _value(pair["value"]) for pair in pairs if pair["key"] not in _DROPPED}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _value(typed: dict[str, Any]) -> Any:
    ((kind, value),) = typed.items()
    if kind in _PLAIN:
        return _PLAIN[kind](value)
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
