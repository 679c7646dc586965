"""Build the report on a period: the works that ran, the decisions and cards that were written, and agents' usage.

A work is one task, and a card is a statement in the team's knowledge. A turn is one prompt and the agent's answer to
it.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, takewhile
from typing import Any

import sqlalchemy as sa

from memorytalk.app.reports.own_conversations import OwnConversations
from memorytalk.app.reports.recall_stats import RecallStats
from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.text import shorten
from memorytalk.base.values.conversations import count_conversations
from memorytalk.base.values.metas import byline
from memorytalk.base.values.report import Effort, NewCard, Report, ReportedDecision, ReportedDispute
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.activity import changed_cards, decision_commits, new_cards
from memorytalk.knowledge.metas.history import credit_for, trailer
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.standing import unreviewed_mark
from memorytalk.knowledge.metas.store import Metas
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.store import Trace
from memorytalk.works.trace.tables import conversations, rounds, spans
from memorytalk.works.tree import Works

_SECONDS_IN = {"h": 3600, "d": 86_400, "w": 604_800}
_NO_PROJECT = "(no project)"
# This is a project, a user, and counts of the turns, time and tokens that their agents used there.
_Usage = tuple[str | None, str, Counter[str]]


@dataclass(frozen=True)
class Reports:
    _metas: Metas
    _works: Works
    _conversations: Conversations
    _trace: Trace
    _recall_stats: RecallStats
    _worktrees: Worktrees
    _worklets: Worklets
    _own: OwnConversations

    def report(self, since: str, *, by: Actor) -> Report:
        start = parse_since(since, now=time.time())
        start_timestamp = timestamp(start)
        catalog = self._metas.catalog
        self._worktrees.refresh_all()
        works = self._works.running_or_ended_since(start_timestamp)
        self._conversations.catch_up()
        since_ns = int(start * 1e9)
        owner = by.private_owner
        totals_outside_works = self._conversations.private_turns.totals_since(since_ns)
        projects, people = _efforts(
            chain(_used_in_works(self._trace, since_ns), _used_outside(totals_outside_works, owner))
        )
        return Report(
            since=start_timestamp,
            running=[work for work in works if work.status == "running"],
            blocked=sorted({each.work for each in self._worklets.everywhere() if each.state == "blocked"}),
            changed_cards=[_card(row) for row in changed_cards(catalog, start_timestamp)],
            finished=[work for work in works if work.status == "archived" and work.outcome != "dropped"],
            dropped=[work for work in works if work.outcome == "dropped"],
            decisions=list(_decisions(self._metas, start_timestamp)),
            new_cards=[_card(row) for row in new_cards(catalog, start_timestamp)],
            disputes=[ReportedDispute(card=card, issue=issue) for card, issue in catalog.disputes()],
            projects=projects,
            people=people,
            helping=self._recall_stats.since(start_timestamp, by=by),
            conversations=self._own.latest(since_ns=since_ns, by=by) if owner else [],
            other_conversations=count_conversations(
                (row.user, row.project, row.conversation)
                for row in totals_outside_works
                if row.user != owner and row.turns
            ),
        )


def parse_since(text: str, *, now: float) -> float:
    """Parse a length of time such as `7d`, or a date, into seconds since 1970. A date with no zone is in UTC."""
    if length := re.fullmatch(r"([0-9]{1,6})([hdw])", text.strip().lower()):
        return max(0, now - int(length[1]) * _SECONDS_IN[length[2]])
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.strip())
        if (start := moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) <= now:
            return max(0, start)
    raise Invalid(
        f"{shorten(text)!r} is neither a length of time nor a past date.", hint="Write 24h, 7d, 2w or 2026-01-31."
    )


def _card(row: Any) -> NewCard:
    return NewCard(path=row["path"], by=credit_for(row), date=row["date"])


def _decisions(metas: Metas, since: str) -> Iterator[ReportedDecision]:
    """Yield the decisions made since a time.

    An agent's decision is marked as unreviewed until a person keeps (approves) it, and is omitted if it was discarded.
    """
    for row in decision_commits(metas.catalog, since):
        path, _, chosen_id = (trailer(row, "Decision") or "").rpartition("#")
        issue = Address("issue", path)
        if not path or not (files := _files_after(metas, row, issue)):
            continue
        by = credit_for(row)
        is_unreviewed = bool(unreviewed_mark(metas.layers.known["issue"], files))
        if is_unreviewed and (review := _review_of(metas, issue, row)):
            if review["subject"].startswith("[issue] discard "):
                continue
            by = byline(review["author"], agent=None, proposed_by=by)
            is_unreviewed = False
        for position in metas.positions(issue, files):
            if position.id == chosen_id:
                yield ReportedDecision(
                    issue=path, claim=position.claim, by=by, date=row["date"], unreviewed=is_unreviewed
                )


def _files_after(metas: Metas, commit: Any, issue: Address) -> dict[str, str]:
    return metas.repository.snapshot(metas.repository.resolve(commit["stack"])).files(issue)


def _review_of(metas: Metas, issue: Address, decision: Any) -> Any:
    """Return the commit that kept or discarded an agent's decision, unless that has been undone."""
    later = [row for row in metas.catalog.history(issue) if row["seq"] > decision["seq"]]
    review = None
    for row in takewhile(lambda row: not trailer(row, "Decision"), reversed(later)):
        if row["subject"].startswith(("[issue] keep ", "[issue] discard ")):
            review = row
        elif row["subject"].startswith(("[issue] revert keep ", "[issue] revert discard ")):
            review = None
    return review


def _efforts(usages: Iterable[_Usage]) -> tuple[list[Effort], list[Effort]]:
    """Return the totals of usage by project, and by person."""
    projects: defaultdict[str, Counter[str]] = defaultdict(Counter)
    people: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for project, user, used in usages:
        projects[project or _NO_PROJECT].update(used)
        people[user].update(used)
    return _ranked(projects), _ranked(people)


def _used_outside(totals: Iterable[Any], owner: str | None) -> Iterator[_Usage]:
    """Yield each person's usage outside works. Only `owner` gets time and tokens; others get a count of turns."""
    for row in totals:
        if row.user == owner:
            used = Counter(turns=row.turns, ns=row.ms * 10**6, input=row.input, output=row.output)
        else:
            used = Counter(turns=row.turns, private_turns=row.turns)
        yield row.project, row.user, used


def _used_in_works(trace: Trace, since_ns: int) -> Iterator[_Usage]:
    """Yield the usage in works, from the trace's spans for agents' turns and sessions.

    Tokens are recorded on a turn's span, or on the session's span if they were used between turns.
    """
    parent = spans.alias()
    query = (
        sa.select(spans, parent.c.attributes.label("of_parent"))
        .outerjoin(parent, parent.c.id == spans.c.parent)
        .where(spans.c.name.in_(("agent.turn", "agent.session")), spans.c.start_ns >= since_ns)
    )
    # The join is done in Python, since PostgreSQL cannot query JSON that contains a NUL.
    project_of = dict(trace.db.rows(sa.select(conversations.c.id, conversations.c.project)))
    # A conversation can move between projects, so a turn counts where its prompt was typed.
    prompts = sa.select(rounds.c.span, rounds.c.project).where(rounds.c.role == "human", rounds.c.time_ns >= since_ns)
    project_of |= dict(trace.db.rows(prompts.where(rounds.c.span.is_not(None))))
    for span in trace.db.rows(query):
        used = Counter({kind: span.attributes.get(f"gen_ai.usage.{kind}_tokens", 0) for kind in ("input", "output")})
        # A subagent's turns are not counted, because their time lies within the turn that started the subagent.
        if span.name == "agent.turn" and not (span.of_parent or {}).get("memorytalk.subagent.id"):
            used.update(turns=1, ns=max(0, (span.end_ns or time.time_ns()) - span.start_ns))
        # `project_of` is keyed by both spans and conversations. The span's own project is preferred.
        project = project_of.get(span.id, project_of.get(span.attributes.get("gen_ai.conversation.id")))
        yield project, span.user, used


def _ranked(totals: dict[str, Counter[str]]) -> list[Effort]:
    return [
        Effort(
            name=name,
            turns=used["turns"],
            seconds=round(used["ns"] / 1e9),
            input_tokens=used["input"],
            output_tokens=used["output"],
            private_turns=used["private_turns"],
        )
        for name, used in sorted(totals.items(), key=lambda total: (-total[1]["ns"], -total[1]["turns"], total[0]))
        if used.total()
    ]
