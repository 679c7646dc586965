"""What a home remembers of syncing. It lies inside `.git`, and is never committed or pushed."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from memorytalk.files import write_atomically
from memorytalk.models.sync import HeldBack


@dataclass
class Ledger:
    held_back: dict[str, HeldBack] = field(default_factory=dict)
    # By layer: a commit that is held back or built on one that is, and the commit that stands for it.
    stand_ins: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def load(cls, git_dir: str) -> Self:
        if not (file := _file(git_dir)).exists():
            return cls()
        stored = json.loads(file.read_bytes())
        return cls({sha: HeldBack(**held) for sha, held in stored["held_back"].items()}, stored["stand_ins"])

    def save(self, git_dir: str) -> None:
        if self != self.load(git_dir):
            write_atomically(_file(git_dir), json.dumps(asdict(self)))


def _file(git_dir: str) -> Path:
    return Path(git_dir, "memorytalk-sync.json")
