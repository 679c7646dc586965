from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A settled card's `forbid`. With no `paths` it holds for every file."""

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
