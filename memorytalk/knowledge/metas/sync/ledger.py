"""The ledger records which incoming commits and files a sync has refused, or *held back*.

It is a JSON file inside `.git`, and is never committed or pushed.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from memorytalk.base.files import write_atomically
from memorytalk.base.values.sync import HeldBack
from memorytalk.knowledge.metas.tree_entries import TreeEntry


@dataclass
class Ledger:
    # This maps the id of each commit that was refused, in whole or in part, to its report.
    held_back: dict[str, HeldBack] = field(default_factory=dict)
    # For each layer, this maps a held-back commit, or a descendant of one, to the cleaned copy that replaces it.
    stand_ins: dict[str, dict[str, str]] = field(default_factory=dict)
    # For each path, this lists the versions that were held back. A push leaves them on the remote.
    held_files: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, git_dir: str) -> Self:
        if not (file := _file(git_dir)).exists():
            return cls()
        stored = json.loads(file.read_bytes())
        return cls(**stored | {"held_back": {sha: HeldBack(**held) for sha, held in stored["held_back"].items()}})

    def holds(self, file: str, entry: TreeEntry) -> bool:
        return _version(entry) in self.held_files.get(file, ())

    def hold(self, file: str, entry: TreeEntry) -> None:
        self.held_files.setdefault(file, []).append(_version(entry))

    def save(self, git_dir: str) -> None:
        if self != self.load(git_dir):
            write_atomically(_file(git_dir), json.dumps(asdict(self)))


def _version(entry: TreeEntry) -> str:
    return f"{entry.mode:o} {entry.id}"


def _file(git_dir: str) -> Path:
    return Path(git_dir, "memorytalk-sync.json")
