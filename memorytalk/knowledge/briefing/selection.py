"""Find and rank the candidates for a brief, before any are fitted into its budget.

A brief is the text that an agent is given about its task (its work). Throughout, a `cards` scope selects the cards that
the agent may be given.
"""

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
# After this many of the best matches, a match needs this fraction of the best score.
_ALWAYS_INCLUDED, _LEAST_SHARE_OF_BEST = 3, 0.35


@dataclass(frozen=True)
class Audience:
    """An audience describes who a brief is for. If it has no projects, all projects are included."""

    # The brief may include this user's private memories. See `Actor.private_owner`.
    user: str | None = None
    projects: Collection[str] = ()
    work: str | None = None
    tags: Collection[str] = ()
    # This is False for another application, such as a chat app, whose restricted key cannot read works.
    sees_works: bool = True
    # The agent and its conversation are known only when a hook asks for the brief.
    agent: str = ""
    conversation: str | None = None

    @property
    def source_access(self) -> SourceAccess:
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
        """Return the actor that memories are read as. That is an agent in the work, whoever asks for the brief."""
        return Actor(self.user or "", work=self.work, through_agent=True, private_in_works=True)


@dataclass(frozen=True)
class Candidates:
    """Candidates are the matches that a brief may include. Each list is ordered best first."""

    question: Question
    # These are shown in full: pinned cards, then relevant ones.
    cards: list[Match]
    # These are listed by title, if they are not shown in full.
    catalogue: list[Match]
    memories: list[Match]
    issues: list[Match]
    card_count: int
    issue_count: int
    # These are the dropped works and rejected positions that resemble what the agent is asked to do.
    warnings: list[Match]
    notes: list[Match] = field(default_factory=list)
    passages: list[Entry] = field(default_factory=list)


def matching(ranker: Ranker, questions: Sequence[Question], cards: Scope, most: int) -> Candidates:
    """Return only the candidates that match the questions. The other kinds' scopes are derived from `cards`."""
    ranked_cards = [ranker.ranked(question, cards, most) for question in questions]
    ranked_memories = []
    # Skip the ranking if there are no memories. Without labels, `count` is a quick upper bound.
    if ranker.count(replace(_memories(cards), labels=())):
        ranked_memories = [ranker.ranked(question, _memories(cards), _MOST_MEMORIES) for question in questions]
    catalogue = distinct(*ranked_cards)
    issues = ranker.ranked(questions[0], _issues(cards), most)
    return Candidates(
        question=questions[0],
        cards=distinct(*map(_near_the_best, ranked_cards)),
        catalogue=catalogue,
        memories=distinct(*map(_near_the_best, ranked_memories)),
        issues=issues,
        card_count=len(catalogue),
        issue_count=len(issues),
        warnings=distinct(*(warnings(ranker, question, cards) for question in questions)),
    )


def overview(ranker: Ranker, questions: Sequence[Question], cards: Scope, most: int, work: str | None) -> Candidates:
    """Return the candidates for a first brief: pinned cards, matches, the work's notes, and then the latest items."""
    matched = matching(ranker, questions, cards, most)
    pinned = ranker.pinned(cards, most)
    notes_scope = replace(cards, layers=[NOTES], projects=(), labels=[*cards.labels, label("work", work or "")])
    notes = ranker.latest(notes_scope, _MOST_MEMORIES) if work else []
    latest_memories = ranker.latest(replace(_memories(cards), layers=[MEMORIES]), _MOST_MEMORIES // 3)
    return Candidates(
        question=matched.question,
        cards=distinct(pinned, matched.cards),
        catalogue=distinct(pinned, matched.catalogue, ranker.latest(cards, most)),
        # The notes have their own section. Putting them first and slicing them off removes them from the memories.
        memories=distinct(notes, matched.memories, latest_memories)[len(notes) :],
        notes=notes,
        warnings=matched.warnings,
        issues=distinct(matched.issues, ranker.latest(_issues(cards), most)),
        card_count=ranker.count(cards),
        issue_count=ranker.count(_issues(cards)),
    )


def warnings(ranker: Ranker, question: Question, cards: Scope) -> list[Match]:
    """Return the dropped works and rejected positions that are clearly relevant to a question."""
    scope = replace(cards, layers=[DROPPED, LOST] if cards.with_dropped_works else [LOST])
    if not ranker.count(scope):
        return []
    return clearly_relevant(ranker, question, ranker.ranked(question, scope, _MOST_WARNINGS))


def with_memories(cards: Scope) -> Scope:
    return replace(cards, layers=[*cards.layers, MEMORIES, NOTES])


def distinct(*lists: Sequence[Match]) -> list[Match]:
    """Concatenate lists of matches, leaving out repeats."""
    first_by_id: dict[int, Match] = {}
    for match in (match for found in lists for match in found):
        first_by_id.setdefault(match.id, match)
    return list(first_by_id.values())


def _memories(cards: Scope) -> Scope:
    return replace(cards, layers=[MEMORIES, NOTES])


def _issues(cards: Scope) -> Scope:
    return replace(cards, layers=["issue"], status="open")


def _near_the_best(ranked: list[Match]) -> list[Match]:
    """Drop matches that score far below the best.

    The first few always remain. When there are few cards, any word is in a large share of them, so BM25 gives even a
    good match almost no score.
    """
    return ranked[:_ALWAYS_INCLUDED] + [
        match for match in ranked[_ALWAYS_INCLUDED:] if match.score >= ranked[0].score * _LEAST_SHARE_OF_BEST
    ]
