"""These values belong to the Open Memory Protocol: the result of an import, and saved chats."""

from dataclasses import dataclass
from typing import Literal

OMP_VERSION = "0.1"
OnConflict = Literal["skip", "overwrite", "duplicate"]


@dataclass(frozen=True, kw_only=True)
class Imported:
    imported: int
    # How many records were already here, or had expired.
    skipped: int
    # Each names a record that was left out, and the cause.
    errors: list[str]


@dataclass(frozen=True, kw_only=True)
class Chat:
    """A chat was saved by a chat app. The Open Memory Protocol calls it a conversation."""

    id: str
    model: str
    topic: str
    # Each has a `role` and a `content`.
    messages: list[dict[str, str]]
    message_count: int
    source_url: str | None
    created_at: str
    updated_at: str
