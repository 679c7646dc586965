"""These values describe a backup, and the results of health checks."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Backup:
    file: str
    bytes: int
    taken_at: str
    # The backup includes the metas, which are the git repository of the team's knowledge. This is the latest commit of
    # that repository's `stack` branch.
    revision: str
    # The number of rows in each store.
    rows: dict[str, int]
    # How many files of the metas had uncommitted edits.
    hand_edits: int
    # Each warning names something that this particular backup skipped, such as a symbolic link, and says why.
    warnings: list[str]
    # The kinds of data that are omitted by design. Unlike `warnings`, this list depends only on the archive's format.
    left_out: list[str]


@dataclass(frozen=True)
class CheckResult:
    check: str
    status: Literal["ok", "absent", "warning", "broken"]
    detail: str
    hint: str = ""
