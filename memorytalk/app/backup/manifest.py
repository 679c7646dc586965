"""The manifest describes an archive's contents. This module also names the archive's members.

The archive is a backup of a home, which is the folder that contains all of one installation's data.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from memorytalk.app.backup.archive import ArchiveReader, ArchiveWriter
from memorytalk.base.values.backup import Backup
from memorytalk.knowledge.metas.repository import STACK
from memorytalk.worklets.worktrees.unmerged import Unmerged

HAND_EDITS, PACK, UNMERGED = "hand-edits", "metas.pack", "unmerged"
# These files are archived unchanged. Each folder in the archive maps to a folder in the home and a glob.
PLAIN_FILES = {
    "layers": ("layers", "[!.]*"),
    "prompts": ("prompts", "[!.]*"),
    "sync": ("metas/.git", "memorytalk-sync.json"),
}
_MANIFEST = "manifest.json"
_NEVER_INCLUDED = (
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
    # The home's kind of storage is `fs`, `sqlite` or `postgresql`.
    store: str
    # This maps each store to the migration that it is at.
    versions: dict[str, str]
    # This maps each store to the number of rows in each of its tables.
    rows: dict[str, dict[str, int]]
    refs: dict[str, str]
    git_config: list[tuple[str, str]]
    # This maps each knowledge file that has an uncommitted edit to True, or to False if the edit deleted the file.
    hand_edits: dict[str, bool]
    # These are the tmux sockets of this home and of the homes that it was restored from. A restored home avoids them.
    tmux_sockets: list[str]
    # This maps each work (task) to the changes in its worktree that are not on the base branch yet.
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
        # An archive without this table is from a release that saved neither laptops' uploads nor notification
        # endpoints.
        is_older = "sent_sources" not in self.rows.get("works", {})
        return Backup(
            file=str(file),
            bytes=file.stat().st_size,
            taken_at=self.taken_at,
            revision=self.refs[STACK],
            rows={store: sum(tables.values()) for store, tables in self.rows.items()},
            hand_edits=len(self.hand_edits),
            warnings=self.warnings,
            left_out=[*_NEVER_INCLUDED, *(_NOT_IN_OLDER_ARCHIVES if is_older else ())],
        )
