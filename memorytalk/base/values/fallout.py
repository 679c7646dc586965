from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Commit:
    id: str
    subject: str


@dataclass(frozen=True, kw_only=True)
class Changes:
    files: list[str] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    landed: bool = False


@dataclass(frozen=True, kw_only=True)
class ToldWork:
    """It was told something, and then changed these. That the one caused the other is not known."""

    work: str
    goal: str
    told: str
    told_at: str
    corrected_at: str | None
    changes: Changes


@dataclass(frozen=True, kw_only=True)
class Fallout:
    card: str
    # Empty for a card that has been deleted.
    now: str
    works: list[ToldWork]
    text: str = ""


def held_by(agents: list[str]) -> str:
    return f"Live agents hold it, and will hear of a change at their next step: {', '.join(agents)}."
