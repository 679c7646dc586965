"""These values describe how two concurrent edits of one object, such as a card, differ, and where they conflict."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class MergedLines:
    """A merged text is split into runs of lines. `mine` and `theirs` differ only where the edits conflict."""

    mine: list[str]
    theirs: list[str]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """A difference is a part of an object that the other side changed.

    It is the whole file if one side lacks the file. `outcome` is `theirs` if only they changed it, and `combined` if
    both edits were merged into that field. A person must resolve a `clash`: passage by passage if it has `passages`, or
    else as a whole.
    """

    file: str
    part: Literal["file", "body", "field"]
    name: str | None = None
    mine: Any
    theirs: Any
    outcome: Literal["theirs", "combined", "clash"]
    combined: Any = None
    passages: list[MergedLines] = field(default_factory=list)
