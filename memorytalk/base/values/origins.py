"""These values say which agents and works wrote some lines of code.

A work is one task, and a round is one message of a conversation. The "asked" lines are those whose origin is wanted.
"""

from dataclasses import dataclass, field

from memorytalk.base.values.standing import Standing


@dataclass(frozen=True, kw_only=True)
class WrittenFile:
    """Describe what a commit changed in one file. Secrets in the lines are masked."""

    path: str
    # The lines whose origin is wanted.
    asked: list[str]
    # All the lines that the commit added and removed, in order.
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    # For each asked line that an earlier commit also added to the file, the latest such commit's time.
    added_before: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Written:
    """Describe a commit, or uncommitted lines. The description is made where the clone is, which may be a laptop."""

    commit: str | None
    # In seconds since 1970.
    committed_at: int
    # The same for each copy that a rebase or a cherry-pick makes.
    fingerprint: str = ""
    # The works that its trailers name.
    works: list[str] = field(default_factory=list)
    files: list[WrittenFile] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Told:
    """An item, such as a card or a memory, was in an agent's context.

    `ref` is its path or id, and only a memory has `text`.
    """

    kind: str
    ref: str
    rev: str | None
    standing: Standing
    title_only: bool
    date: str
    text: str | None = None


@dataclass(frozen=True, kw_only=True)
class Prompt:
    round: str
    text: str


@dataclass(frozen=True, kw_only=True)
class AgentEdit:
    """An agent made these edits in answer to one prompt. `round` and `date` are those of the last edit."""

    agent: str
    user: str
    conversation: str
    worklet: str | None
    round: str
    date: str
    files: list[str]
    # How many of the asked lines they wrote.
    lines: int
    prompt: Prompt | None
    # The prompt that began the conversation, if that is another.
    first_prompt: Prompt | None
    # The items that the agent had been given, oldest first.
    told: list[Told]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The lines came from a work, an agent's edit, or both.

    Without an `edit`, the commit is the work's, but anyone may have typed the lines.
    """

    work: str | None
    goal: str | None
    summary: str | None
    edit: AgentEdit | None
