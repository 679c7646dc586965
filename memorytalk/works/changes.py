"""Work out which fields a change of a work's status sets, and describe a change for the work's manager.

A work is one of the team's tasks. Its manager is the work that receives news of it, which by default is its parent.
"""

from typing import Any

from memorytalk.base.clock import timestamp
from memorytalk.base.forge_text import stated_goal
from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase, combined, joined, term
from memorytalk.base.stored_phrases import START_SENTENCES, with_phrase
from memorytalk.base.text import shorten
from memorytalk.base.values.works import Outcome, Work, WorkStatus
from memorytalk.errors import Invalid

_ANSWER_CHARACTERS = 4000


def status_values(old: Work, status: WorkStatus | None, outcome: Outcome | None, reason: str | None) -> dict[str, Any]:
    """Return the column values for a new status.

    An outcome with no status archives the work. Reopening an archived work releases any claim on it.
    """
    status = status or ("archived" if outcome else old.status)
    if status == "running":
        if outcome or reason:
            raise Invalid(
                Phrase("work.outcome_needs_archiving", "Only an archived work has an outcome or a reason."),
                hint="Add --status archived.",
            )
        unclaimed = {"claimed_by": None, "claimed_at": None} if old.status == "archived" else {}
        return {"status": status, "archived_at": None, "outcome": None, "reason": "", **unclaimed}
    return {
        "status": status,
        "archived_at": old.archived_at or timestamp(),
        "outcome": outcome or old.outcome,
        "reason": old.reason if reason is None else reason,
    }


def could_not_start(cause: str) -> Phrase:
    """Return the reason for dropping a work whose first worklet could not be opened."""
    return Phrase("work.could_not_start", "It could not start: {}", with_phrase(cause, *START_SENTENCES))


def describe(old: Work, new: Work, answer: str | None) -> str:
    """Describe a change in one message, so that it wakes the manager only once.

    The text is empty if nothing changed.
    """
    lines = []
    if (new.status, new.outcome) != (old.status, old.outcome):
        status_text = Phrase(
            "news.status_changed", "status {} -> {}", term("status", old.status), term("status", new.status)
        )
        outcome_and_reason = [term("outcome", new.outcome)] if new.outcome else []
        if new.reason:
            outcome_and_reason.append(combined("{}", new.reason))
        lines.append(
            combined("{} ({})", status_text, joined(": ", outcome_and_reason)) if outcome_and_reason else status_text
        )
    if new.goal != old.goal:
        lines.append(Phrase("news.goal_changed", "goal: {}", shorten(new.goal, 200)))
    if new.parent != old.parent:
        destination = (
            Phrase("news.under_parent", "under {}", new.parent)
            if new.parent
            else Phrase("news.to_the_top", "to the top")
        )
        lines.append(Phrase("news.moved", "moved {}: {}", destination, shorten(stated_goal(new), 200)))
    was_just_archived = old.status == "running" and new.status == "archived"
    if was_just_archived and (quoted := quote(answer or "")):
        lines.append(Phrase("news.last_answer", "Last answer: {}", quoted))
    if was_just_archived and (delivery := new.delivery):
        lines.append(Phrase("news.stage", "Its change: {}.", delivery))
    return joined("\n", lines)


def quote(answer: str) -> str:
    """Mask the secrets in an agent's answer, and truncate it if it is long."""
    text = sanitized(answer)
    excess_characters = len(text) - _ANSWER_CHARACTERS
    return f"{text[:_ANSWER_CHARACTERS]}… ({excess_characters:,} more characters)" if excess_characters > 0 else text
