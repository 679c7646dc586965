"""These values describe a backup, and the results of health checks."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Backup:
    file: str
    bytes: int
    taken_at: str
    # The commit that the backup contains of the metas, the git repository of the team's knowledge. It is on the `stack`
    # branch.
    revision: str
    # The number of rows in each store.
    rows: dict[str, int]
    # How many files of the metas had uncommitted edits.
    hand_edits: int
    # The files of the server's data folder that were left out, and why.
    warnings: list[str]
    # The kinds of data that no backup contains.
    left_out: list[str]


@dataclass(frozen=True)
class CheckResult:
    check: str
    status: Literal["ok", "absent", "warning", "broken"]
    detail: str
    hint: str = ""
