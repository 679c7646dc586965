"""Validate and mask the fields of a new or edited memory, whether it comes from the CLI, HTTP, MCP or an import."""

import json
import re
import secrets
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, get_args

from memorytalk.base.clock import instant
from memorytalk.base.masking import MASK, mask
from memorytalk.base.phrases import Phrase, term
from memorytalk.base.rules import check_rule
from memorytalk.base.text import shorten
from memorytalk.base.values.memories import MemoryType, Review
from memorytalk.errors import Invalid

PROJECT_PREFIX = "project:"
MEMORY_ID = re.compile(r"mem_[\w-]{1,64}", re.ASCII)
CONTENT_CHARACTERS = 10_000
_MAX_TAGS = 20
_TAG_CHARACTERS = 50
_MAX_METADATA_KEYS = 10
_METADATA_BYTES = 20_000
_MAX_PATHS = 20
_PATH_CHARACTERS = 300
# `isprintable` is too strict here: it also refuses the joiners in emoji and Persian, which a project's name may have.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e]")
_SOURCE_LIMITS = {"tool": 100, "timestamp": 64, "session_id": 255, "user_id": 255}


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A draft has the fields of a memory as a caller gave them, before validation. `Memory` describes the fields."""

    content: str
    type: MemoryType = "semantic"
    source: Mapping[str, str | None] = field(default_factory=dict)
    tags: Sequence[str] = ()
    namespace: str | None = None
    expires_at: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    shared: bool = False
    work: str | None = None
    is_note: bool = False
    round: str | None = None
    quote: str | None = None
    review: Review | None = None
    contradicts: str | None = None
    said_at: str | None = None
    paths: Sequence[str] = ()
    # Only an import gives the next three.
    id: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    # This identifies the memory's source, so that reading the source again adds no duplicate.
    fingerprint: str | None = None


class InvalidField(Invalid):
    def __init__(self, name: str, rule: Phrase) -> None:
        super().__init__(
            Phrase("memory.invalid_field", "A memory's `{}` {}.", term("field", name), rule),
            hint="Mend that field, and try again.",
        )
        self.field = name


def new_id(prefix: str) -> str:
    return f"{prefix}_" + "".join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(16))


def checked_time(text: object, name: str) -> str:
    """Parse an ISO 8601 time and return it in the stored format. A time without an offset is taken as UTC."""
    try:
        moment = datetime.fromisoformat(_text(text, name, longest=64).upper())
        return instant(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError) as error:
        raise InvalidField(
            name,
            Phrase("memory_field.time", "must be a time such as 2031-02-03T09:30:00Z, not {!r}", shorten(str(text))),
        ) from error


def checked_values(draft: Draft) -> dict[str, Any]:
    """Validate a draft, whose values may be of any type, and return the columns that a user may set."""
    if draft.type not in get_args(MemoryType):
        raise InvalidField("type", Phrase("memory_field.one_of", "must be one of {}", ", ".join(get_args(MemoryType))))
    return {
        "content": _text(draft.content, "content", CONTENT_CHARACTERS),
        "type": draft.type,
        "source": _source(draft.source),
        "tags": _tags(draft.tags),
        "namespace": None if draft.namespace is None else _label(draft.namespace, "namespace", longest=100),
        "expires_at": None if draft.expires_at is None else checked_time(draft.expires_at, "expires_at"),
        "metadata": _metadata(draft.metadata),
        "shared": bool(draft.shared),
        "paths": _paths(draft.paths),
    }


def masked_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """Mask secrets in the result of `checked_values`. A mask can be longer than its secret, so truncate again."""
    masked: dict[str, Any] = {name: _masked(value, name="") for name, value in values.items()}
    if "content" in masked:
        masked["content"] = masked["content"][:CONTENT_CHARACTERS]
    if "tags" in masked:
        masked["tags"] = list(dict.fromkeys(tag[:_TAG_CHARACTERS] for tag in masked["tags"]))
    return masked


def _masked(value: object, name: str) -> object:
    match value:
        case Mapping():
            return {mask(key): _masked(inner, key) for key, inner in value.items()}
        case list():
            return [_masked(inner, name) for inner in value]
        case str():
            # A value may be recognizable as a secret only by its key, such as `password`.
            with_key = f"{name}: {value}"
            is_secret_by_key = name and mask(value) == value and mask(with_key) != with_key
            return MASK if is_secret_by_key else mask(value)
    return value


def _text(value: object, name: str, longest: int) -> str:
    if not isinstance(value, str) or not value.strip() or len(value) > longest:
        raise InvalidField(name, Phrase("memory_field.text_length", "must be text of 1 to {:,} characters", longest))
    if re.search("[\0\ud800-\udfff]", value):
        raise InvalidField(name, Phrase("memory_field.not_unicode", "must not hold NUL or half of a surrogate pair"))
    return value


def _label(value: object, name: str, longest: int) -> str:
    if _CONTROL.search(label := _text(value, name, longest).strip()):
        raise InvalidField(name, Phrase("memory_field.control_characters", "must not hold control characters"))
    return label


def _source(source: object) -> dict[str, str]:
    if not isinstance(source, Mapping):
        raise InvalidField("source", Phrase("memory_field.object", "must be an object"))
    given = {name: source[name] for name in _SOURCE_LIMITS if source.get(name) is not None}
    checked = {name: _label(value, f"source.{name}", _SOURCE_LIMITS[name]) for name, value in given.items()}
    timestamp = checked_time(checked["timestamp"], "source.timestamp") if "timestamp" in checked else instant()
    return {"tool": "memory.talk"} | checked | {"timestamp": timestamp}


def _tags(tags: object) -> list[str]:
    if not isinstance(tags, list | tuple) or len(tags) > _MAX_TAGS:
        raise InvalidField("tags", Phrase("memory_field.list_length", "must be a list of at most {}", _MAX_TAGS))
    return list(dict.fromkeys(_label(tag, "tags", _TAG_CHARACTERS) for tag in tags))


def _paths(paths: object) -> list[str]:
    if not isinstance(paths, list | tuple) or len(paths) > _MAX_PATHS:
        raise InvalidField("paths", Phrase("memory_field.list_length", "must be a list of at most {}", _MAX_PATHS))
    patterns = list(dict.fromkeys(_label(path, "paths", _PATH_CHARACTERS).removeprefix("./") for path in paths))
    check_rule(patterns, ())  # Validate the globs as for a card's rule that forbids nothing.
    return patterns


def _metadata(metadata: object) -> dict[str, Any]:
    if not isinstance(metadata, Mapping) or len(metadata) > _MAX_METADATA_KEYS:
        raise InvalidField(
            "metadata", Phrase("memory_field.too_many_keys", "must be an object of at most {} keys", _MAX_METADATA_KEYS)
        )
    try:
        size = len(json.dumps(metadata, ensure_ascii=False, allow_nan=False).encode())
    except (ValueError, TypeError, RecursionError) as error:
        raise InvalidField("metadata", Phrase("memory_field.plain_json", "must be plain JSON")) from error
    if size > _METADATA_BYTES:
        raise InvalidField(
            "metadata", Phrase("memory_field.too_many_bytes", "must have at most {:,} bytes", _METADATA_BYTES)
        )
    return dict(metadata)
