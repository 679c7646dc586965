"""These values describe cards' rules, and the lines of code that break them.

A card is a statement that the team has agreed on. It is settled once a person has written or approved it.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A rule has the patterns that a settled card forbids. With no `paths`, it applies to every file."""

    card: str
    text: str
    paths: list[str]
    forbid: list[str]


@dataclass(frozen=True, kw_only=True)
class Breach:
    file: str
    line: int
    pattern: str
    card: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: `{self.pattern}` is forbidden by the card {self.card}"
