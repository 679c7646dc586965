"""Turn recorded conversations into sources, with what the person and the agent said but no tools or subagents.

A source is a text that is indexed for search and recall. A round is one message of a conversation, and a work is a task
that the team runs agents on.
"""

from collections.abc import Callable, Mapping
from typing import Any

import sqlalchemy as sa

from memorytalk.base.clock import timestamp
from memorytalk.base.prompts import HOW_TO_END
from memorytalk.base.sources.documents import files_named_in
from memorytalk.base.sql import Database
from memorytalk.base.terms import topic_terms
from memorytalk.base.text import one_line, shorten
from memorytalk.knowledge.recall.budget import clipped
from memorytalk.knowledge.sources.exchanges import AGENT, PERSON, ConversationText
from memorytalk.works.trace.tables import IS_SPOKEN, rounds

# A shell's commands belong to no conversation.
_IN_A_CONVERSATION = IS_SPOKEN & rounds.c.conversation.is_not(None)
# Only this many of the latest rounds are indexed, and each is cut to this many tokens.
_MOST_ROUNDS, _ROUND_TOKENS = 400, 500
# An agent's line repeats a text that it was given if this share of the line's terms is in that text.
_ECHO = 0.7
# Raise this to have every conversation read again.
_PARSER_VERSION = 2


def stretches(
    db: Database, shared: Mapping[tuple[str, str, str], int], *, only: str | None = None
) -> dict[tuple[str, str], tuple[Any, str | None]]:
    """Return each stretch of conversation and its owner, by project and source name.

    A stretch is the rounds of one conversation that have the same project, work and user. Its owner is None if the team
    may read it, because it was in a work or has been shared.
    """
    key = (rounds.c.project, rounds.c.conversation, rounds.c.work, rounds.c.user)
    round_range = (sa.func.min(rounds.c.id).label("first"), sa.func.max(rounds.c.id).label("last"))
    query = sa.select(*key, *round_range).where(_IN_A_CONVERSATION, rounds.c.project.is_not(None)).group_by(*key)
    rows = db.rows(query.where(rounds.c.conversation == only) if only else query)

    def owner_of(row: Any) -> str | None:
        if row.work or row.last <= shared.get((row.conversation, row.user, row.project), 0):
            return None
        return row.user or ""

    return {(row.project, f"conversation {row.conversation} {row.first}"): (row, owner_of(row)) for row in rows}


def version_of(stretch: Any, owner: str | None) -> str:
    """Return a string that changes when a stretch grows, is shared, or must be read again by newer code."""
    return f"{stretch.last} {owner is None} {_PARSER_VERSION}"


def read_conversation(
    db: Database, name: str, stretch: Any, owner: str | None, texts_given_in: Callable[[str], list[str]]
) -> ConversationText:
    """Build the source for a stretch.

    `texts_given_in` returns the texts that a conversation's agent was given. Lines in which the agent repeats them are
    dropped, so that recall does not learn its own output.
    """
    stretch_columns = {column: getattr(stretch, column) for column in ("project", "conversation", "work", "user")}
    query = rounds.select().filter_by(**stretch_columns).where(_IN_A_CONVERSATION, rounds.c.id <= stretch.last)
    spoken_rounds = db.rows(query.order_by(rounds.c.id.desc()).limit(_MOST_ROUNDS))[::-1]
    given_term_sets = [set(topic_terms(text)) for text in texts_given_in(stretch.conversation)]

    def is_echo(line: str) -> bool:
        terms = set(topic_terms(line)) if given_term_sets else set()
        return len(terms) > 2 and any(len(terms & given_terms) >= _ECHO * len(terms) for given_terms in given_term_sets)

    lines: list[str] = []
    starts = []
    for row in spoken_rounds:
        own_lines = [
            line for line in row.text.replace(HOW_TO_END, "").splitlines() if row.role == "human" or not is_echo(line)
        ]
        if message := one_line(" ".join(own_lines)).strip():
            if row.role == "human" or not lines:
                starts.append((row.id, timestamp(row.time_ns // 10**9)))
            lines.append((PERSON if row.role == "human" else AGENT) + clipped(message, _ROUND_TOKENS))
    return ConversationText(
        project=stretch.project,
        kind="conversation",
        name=name,
        version=version_of(stretch, owner),
        title=shorten(next(iter(lines), "").partition(": ")[2], 120),
        text="\n".join(lines),
        standing="said",
        date=timestamp(spoken_rounds[-1].time_ns // 10**9) if spoken_rounds else "",
        owner=owner,
        # A conversation of a single message cannot have settled anything. With weight 0, it is never given to an agent.
        weight=1 if len(lines) > 1 else 0,
        files=files_named_in("\n".join(lines)),
        starts=starts,
    )
