"""These values explain why some code is as it is: its git history, and what the team knows about it."""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.blame import Authorship
from memorytalk.base.values.origins import Origin
from memorytalk.base.values.standing import Standing


@dataclass(frozen=True, kw_only=True)
class CitedRecord:
    path: str
    # The three fields below are null until the project's documents have been indexed.
    source: str | None = None
    title: str | None = None
    standing: Standing | None = None


@dataclass(frozen=True, kw_only=True)
class CodePart:
    written: Authorship
    records: list[CitedRecord]
    # Which of our agents and works (tasks) wrote these lines, as far as the reader may see.
    origins: list[Origin]


@dataclass(frozen=True, kw_only=True)
class FileNote:
    """A note about a file is a card (an agreed statement) or a person's standing instruction."""

    kind: Literal["card", "instruction"]
    # A card's path, or an instruction's id.
    id: str
    text: str
    standing: Standing
    # Who gave the instruction.
    by: str | None = None
    # That person's own words. `text` may be an agent's rewording of them.
    quote: str | None = None


@dataclass(frozen=True, kw_only=True)
class CodeStory:
    """A code story is the answer of the `why` command for a file, some lines or a commit.

    `text` is the same answer in Markdown. Paths are from the repository's root.
    """

    project: str | None
    # Null if the question was about a commit, in which case `files` is set.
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
