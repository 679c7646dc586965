from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Backup:
    file: str
    bytes: int
    taken_at: str
    # The commit of `stack` that it holds.
    revision: str
    # By store.
    rows: dict[str, int]
    hand_edits: int
    # What was left out, and why.
    warnings: list[str]


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "absent", "warning", "broken"]
    detail: str
    hint: str = ""
