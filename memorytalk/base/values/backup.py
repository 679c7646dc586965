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
    # The files of this home that were left out, and why.
    warnings: list[str]
    # The kinds of thing that such an archive never holds.
    left_out: list[str]


@dataclass(frozen=True)
class CheckResult:
    check: str
    status: Literal["ok", "absent", "warning", "broken"]
    detail: str
    hint: str = ""
