"""What an archive holds, and under which names."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from memorytalk.app.backup.archive import ArchiveReader, ArchiveWriter
from memorytalk.base.values.backup import Backup
from memorytalk.knowledge.metas.repository import STACK
from memorytalk.worklets.worktrees.unmerged import Unmerged

HAND_EDITS, PACK, UNMERGED = "hand-edits", "metas.pack", "unmerged"
# Kept as they are: what people put into a home, and what it remembers of syncing. By their folder in the archive.
PLAIN_FILES = {
    "layers": ("layers", "[!.]*"),
    "prompts": ("prompts", "[!.]*"),
    "sync": ("metas/.git", "memorytalk-sync.json"),
}
_MANIFEST = "manifest.json"
_NEVER_HELD = (
    "Projects' repositories. Their documents and commits are read again from the clones on the server's machine.",
    "Running programs, agents' own transcript files, and the copies of hosts' transcripts.",
    "Settings, logs, and the CLI's sign-ins.",
    "The search indexes, which are built again.",
)
_NOT_IN_OLDER_ARCHIVES = (
    "Notification endpoints, since an earlier release made this archive. Run `memory.talk notify add` again.",
    "What laptops had sent, for the same reason. Run `memory.talk project learn` on one of them.",
)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    taken_at: str
    # `fs`, `sqlite` or `postgresql`.
    store: str
    # By store: the migration that its tables were at, and how many rows each has.
    versions: dict[str, str]
    rows: dict[str, dict[str, int]]
    refs: dict[str, str]
    git_config: list[tuple[str, str]]
    # Each file that was edited by hand, and whether it still exists.
    hand_edits: dict[str, bool]
    # Those of this home, and of the homes that it was restored from.
    tmux_sockets: list[str]
    # By work.
    unmerged: dict[str, Unmerged]
    warnings: list[str]

    @classmethod
    def read(cls, archive: ArchiveReader) -> Self:
        stored = json.load(archive.open(_MANIFEST))
        unmerged = {work: Unmerged(**each) for work, each in stored.get("unmerged", {}).items()}  # Not in format 1.
        return cls(**stored | {"unmerged": unmerged})

    def write(self, archive: ArchiveWriter) -> None:
        archive.add(_MANIFEST, [json.dumps(asdict(self), indent=2).encode()])

    def summary(self, file: Path) -> Backup:
        is_older = "sent_sources" not in self.rows.get("works", {})
        return Backup(
            file=str(file),
            bytes=file.stat().st_size,
            taken_at=self.taken_at,
            revision=self.refs[STACK],
            rows={store: sum(tables.values()) for store, tables in self.rows.items()},
            hand_edits=len(self.hand_edits),
            warnings=self.warnings,
            left_out=[*_NEVER_HELD, *(_NOT_IN_OLDER_ARCHIVES if is_older else ())],
        )
