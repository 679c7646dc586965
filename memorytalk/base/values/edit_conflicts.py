from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class MergedLines:
    """Some lines of a merged text. The two sides differ only where the edits clash."""

    mine: list[str]
    theirs: list[str]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """A part that the other side changed. It is the whole file where one side has none.

    `outcome` is `theirs` if only they changed it, and `combined` if both edits fit in that value.
    A `clash` is for a person to settle: by its `passages` where it has any, or else as a whole.
    """

    file: str
    part: Literal["file", "body", "field"]
    name: str | None = None
    mine: Any
    theirs: Any
    outcome: Literal["theirs", "combined", "clash"]
    combined: Any = None
    passages: list[MergedLines] = field(default_factory=list)
