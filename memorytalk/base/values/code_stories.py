"""These values explain why some code is as it is: its git history, and what the team knows about it."""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.blame import Authorship
from memorytalk.base.values.origins import Origin
from memorytalk.base.values.standing import Standing


@dataclass(frozen=True, kw_only=True)
class CitedRecord:
    path: str
    # These three are null until the project's sources have been learned.
    source: str | None = None
    title: str | None = None
    standing: Standing | None = None


@dataclass(frozen=True, kw_only=True)
class CodePart:
    written: Authorship
    records: list[CitedRecord]
    # Which of our agents and works are behind it, as far as the reader may see.
    origins: list[Origin]


@dataclass(frozen=True, kw_only=True)
class FileNote:
    """This is a card or an instruction about a file."""

    kind: Literal["card", "instruction"]
    # A card's path, or an instruction's id.
    id: str
    text: str
    standing: Standing
    # Who gave the instruction, and their own words. Its `text` may be an agent's sentence.
    by: str | None = None
    quote: str | None = None


@dataclass(frozen=True, kw_only=True)
class CodeStory:
    """This is the answer of `why` for a file, some lines or a commit.

    `text` is the same answer in Markdown. Paths are from the repository's root.
    """

    project: str | None
    # It is null for a commit, which has `files` instead.
    file: str | None
    first: int | None
    last: int | None
    files: list[str]
    # The commit that wrote the most lines comes first.
    parts: list[CodePart]
    # How many more commits wrote some of the lines.
    more: int
    notes: list[FileNote]
    text: str = ""
