"""These values report the server's health, its settings and its background work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from memorytalk.base.values.capture import ExtractionInfo
from memorytalk.base.values.sync import SyncInfo


@dataclass(frozen=True, kw_only=True)
class Health:
    ok: bool


@dataclass(frozen=True, kw_only=True)
class StoreInfo:
    family: str
    backend: str


@dataclass(frozen=True, kw_only=True)
class IndexInfo:
    # How much has yet to be indexed.
    pending: int
    semantic: Literal["ready", "loading", "off"]
    # How far the embedding model's download has come, or why search uses only keywords.
    detail: str
    # True if semantic search was turned off by choice, rather than because the server is offline.
    switched_off: bool


@dataclass(frozen=True, kw_only=True)
class CaptureInfo:
    unread_bytes: int
    missed_hooks: int
    # How many transcript records could not be understood, by agent.
    unknown_records: dict[str, int] = field(default_factory=dict)
    # The same, by agent and then by the kind of record.
    unknown_kinds: Mapping[str, Mapping[str, int]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Info:
    version: str
    pid: int
    url: str
    home: str
    metas: str
    store: StoreInfo
    works_db: str
    worktrace_db: str
    workspace: str
    tmux_socket: str
    index: IndexInfo
    capture: CaptureInfo
    extraction: ExtractionInfo
    sync: SyncInfo
