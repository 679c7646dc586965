"""These values make up the report of what happened in a period.

A work is one task, a card is a statement that the team has agreed on, and an issue is a question under discussion. An
agent is "given" a card when the text is put into its context.
"""

from dataclasses import dataclass

from memorytalk.base.values.conversations import ConversationCount, OwnConversation
from memorytalk.base.values.works import Work


@dataclass(frozen=True, kw_only=True)
class ReportedDecision:
    issue: str
    claim: str
    by: str
    date: str
    # An agent decided it, and no person has approved it.
    unreviewed: bool = False


@dataclass(frozen=True, kw_only=True)
class NewCard:
    path: str
    by: str
    date: str


@dataclass(frozen=True, kw_only=True)
class ReportedDispute:
    card: str
    issue: str


@dataclass(frozen=True, kw_only=True)
class Effort:
    """An effort totals the agent use of one project or person. `input_tokens` includes those read from a cache."""

    name: str
    turns: int
    seconds: int
    input_tokens: int
    output_tokens: int
    # How many of the turns are in conversations that the caller may not read. Their time and tokens are left out.
    private_turns: int = 0


@dataclass(frozen=True, kw_only=True)
class Tally:
    kind: str
    path: str
    times: int


@dataclass(frozen=True, kw_only=True)
class RecallSummary:
    """Summarise what agents were given. Each list has only the first few entries."""

    tokens: int
    most_given: list[Tally]
    never_given: list[str]
    never_given_count: int
    # The cards whose rules refused an agent's edit.
    stopped_edits: list[Tally]
    # The prompts for which recall found nothing. Only those that the caller may read are listed: the prompts in works,
    # and the caller's own.
    unanswered: list[str]
    unanswered_count: int


@dataclass(frozen=True, kw_only=True)
class Report:
    """The report covers the time from `since`, except that `disputes` lists every open dispute, however old."""

    since: str
    running: list[Work]
    # The running works that have a blocked agent.
    blocked: list[str]
    changed_cards: list[NewCard]
    finished: list[Work]
    dropped: list[Work]
    decisions: list[ReportedDecision]
    new_cards: list[NewCard]
    disputes: list[ReportedDispute]
    projects: list[Effort]
    people: list[Effort]
    helping: RecallSummary
    # The caller's own conversations outside any work, with their turns in the period.
    conversations: list[OwnConversation]
    # Counts of everyone else's conversations outside any work.
    other_conversations: list[ConversationCount]
