"""These values carry what `import` has read from other tools to the server, and report the result."""

from dataclasses import dataclass, field
from typing import Any

from memorytalk.base.repositories import Identity
from memorytalk.base.values.memories import MemoryType


@dataclass(frozen=True, kw_only=True)
class ForeignMemory:
    """A foreign memory is made from another tool's record."""

    # Where it is in the source, for a person to find it.
    record: str
    # A key that is the same at every import, so that the record is imported only once.
    fingerprint: str
    content: str
    type: MemoryType
    tool: str
    session: str | None = None
    created_at: str | None = None
    project: str | None = None
    tags: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class AgentNote:
    """An agent wrote this note in its own memory files."""

    # The key identifies the note within its file, and stays the same when its text changes.
    key: str
    content: str
    written_at: str | None = None
    tags: list[str] = field(default_factory=list)
    # Where the note applies: in a repository on another machine, or else in a directory. With neither, it applies
    # everywhere.
    repository: Identity | None = None
    directory: str | None = None


@dataclass(frozen=True, kw_only=True)
class MemoryFolder:
    """A folder of an agent's memory files is sent with its current content."""

    tool: str
    machine: str
    path: str
    # The notes of each file, by its path within the folder.
    files: dict[str, list[AgentNote]]
    # Whether these are all of its files, so that any other has been deleted.
    is_complete: bool
    # Whether its notes' directories are on the server's machine.
    is_local: bool = True
    # The project that the user has chosen for all of its notes.
    project: str | None = None


@dataclass(frozen=True, kw_only=True)
class PastTranscript:
    """Name the transcript of an agent's past conversation, on the server's machine."""

    agent: str
    conversation: str
    path: str
    # Where the agent ran.
    directory: str | None = None
    # Whether it may be recalled for the whole team.
    share: bool = False


@dataclass(frozen=True, kw_only=True)
class OriginFile:
    path: str
    content_base64: str


@dataclass(frozen=True)
class SkippedRecord:
    """A record was left out of an import for this reason."""

    record: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    imported: int = 0
    # The records that were here already.
    skipped: int = 0
    # The memories whose text an agent has changed in its files since the last import.
    updated: int = 0
    # The memories that an agent has deleted from its files since the last import.
    removed: int = 0
    problems: list[SkippedRecord] = field(default_factory=list)
    # Warnings about the records that were imported.
    warnings: list[str] = field(default_factory=list)

    def __add__(self, other: "ImportReport") -> "ImportReport":
        return ImportReport(
            imported=self.imported + other.imported,
            skipped=self.skipped + other.skipped,
            updated=self.updated + other.updated,
            removed=self.removed + other.removed,
            problems=self.problems + other.problems,
            warnings=self.warnings + other.warnings,
        )
