"""What a brief could hold, best first, before anything is fitted into its budget."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from memorytalk.base.actor import Actor
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Entry
from memorytalk.knowledge.recall.ranker import Question, Ranker
from memorytalk.knowledge.recall.relevance import clearly_relevant
from memorytalk.knowledge.recall.scope import DROPPED, LOST, MEMORIES, NOTES, Scope, label
from memorytalk.knowledge.sources.passages import SourceAccess

_MOST_MEMORIES = 30
_MOST_WARNINGS = 3


@dataclass(frozen=True)
class Audience:
    """Who a brief is for. With no projects it draws on everything."""

    # Whose private memories it may hold: `Actor.private_owner`.
    user: str | None = None
    projects: Collection[str] = ()
    work: str | None = None
    tags: Collection[str] = ()
    # False for a tool's key.
    sees_works: bool = True
    # Where a hook asks.
    agent: str = ""
    conversation: str | None = None

    @property
    def of_sources(self) -> SourceAccess:
        return SourceAccess(
            projects=tuple(self.projects),
            user=self.user,
            sees_conversations=self.sees_works,
            work=self.work,
            agent=self.agent,
            conversation=self.conversation,
        )

    @property
    def reader(self) -> Actor:
        """A brief for a work is read by an agent there, whoever asks for it."""
        return Actor(self.user or "", work=self.work, through_agent=True, private_in_works=True)


@dataclass(frozen=True)
class Candidates:
    question: Question
    # To be shown in full: pinned cards, then relevant ones.
    cards: list[Match]
    # To be listed by title, if not shown in full.
    catalogue: list[Match]
    memories: list[Match]
    issues: list[Match]
    card_count: int
    issue_count: int
    # Dropped works and rejected positions that the questions seem about to try again.
    warnings: list[Match]
    notes: list[Match] = field(default_factory=list)
    passages: list[Entry] = field(default_factory=list)


def matching(ranker: Ranker, questions: Sequence[Question], cards: Scope, most: int) -> Candidates:
    """Only what bears on the questions. `cards` is the scope of the cards; the others' follow from it."""
    ranked = [ranker.ranked(question, cards, most) for question in questions]
    asked = questions if ranker.count(replace(_memories(cards), labels=())) else ()
    remembered = [ranker.ranked(question, _memories(cards), _MOST_MEMORIES) for question in asked]
    catalogue, issues = distinct(*ranked), ranker.ranked(questions[0], _issues(cards), most)
    return Candidates(
        question=questions[0],
        cards=distinct(*map(_near_the_best, ranked)),
        catalogue=catalogue,
        memories=distinct(*map(_near_the_best, remembered)),
        issues=issues,
        card_count=len(catalogue),
        issue_count=len(issues),
        warnings=distinct(*(warnings(ranker, question, cards) for question in questions)),
    )


def overview(ranker: Ranker, questions: Sequence[Question], cards: Scope, most: int, work: str | None) -> Candidates:
    """What matches first, and then the latest of everything."""
    found, pinned = matching(ranker, questions, cards, most), ranker.pinned(cards, most)
    own_notes = replace(cards, layers=[NOTES], projects=(), labels=[*cards.labels, label("work", work or "")])
    notes = ranker.latest(own_notes, _MOST_MEMORIES) if work else []
    latest = ranker.latest(replace(_memories(cards), layers=[MEMORIES]), _MOST_MEMORIES // 3)
    return Candidates(
        question=found.question,
        cards=distinct(pinned, found.cards),
        catalogue=distinct(pinned, found.catalogue, ranker.latest(cards, most)),
        memories=distinct(notes, found.memories, latest)[len(notes) :],
        notes=notes,
        warnings=found.warnings,
        issues=distinct(found.issues, ranker.latest(_issues(cards), most)),
        card_count=ranker.count(cards),
        issue_count=ranker.count(_issues(cards)),
    )


def warnings(ranker: Ranker, question: Question, cards: Scope) -> list[Match]:
    scope = replace(cards, layers=[DROPPED, LOST] if cards.with_dropped_works else [LOST])
    if not ranker.count(scope):
        return []
    return clearly_relevant(ranker, question, ranker.ranked(question, scope, _MOST_WARNINGS))


def with_memories(cards: Scope) -> Scope:
    return replace(cards, layers=[*cards.layers, MEMORIES, NOTES])


def distinct(*lists: Sequence[Match]) -> list[Match]:
    first: dict[int, Match] = {}
    for match in (match for found in lists for match in found):
        first.setdefault(match.id, match)
    return list(first.values())


def _memories(cards: Scope) -> Scope:
    return replace(cards, layers=[MEMORIES, NOTES])


def _issues(cards: Scope) -> Scope:
    return replace(cards, layers=["issue"], status="open")


def _near_the_best(ranked: list[Match]) -> list[Match]:
    """The best few count whatever they score: among few cards, BM25 scores a shared word as nothing."""
    return ranked[:3] + [match for match in ranked[3:] if match.score >= ranked[0].score * 0.35]
