"""The `report` command formats the server's summary of a period as Markdown.

A work is one task that agents ran, and a card is a short statement that the team has agreed on. A card is "given" when
it is put into an agent's context.
"""

import re
from collections.abc import Sequence

import click

from memorytalk.base.text import shorten
from memorytalk.base.values.conversations import OwnConversation
from memorytalk.base.values.report import Effort, RecallSummary, Report, ReportedDecision
from memorytalk.base.values.works import Work
from memorytalk.cli.base import Group, client
from memorytalk.cli.output import show

commands = Group()
_CONVERSATIONS_LISTED = 20


@commands.command()
@click.option(
    "--since",
    default="7d",
    show_default=True,
    metavar="WHEN",
    help="The start of the period: a time ago, such as 24h, 7d or 2w, or a UTC date.",
)
def report(since: str) -> None:
    """Print a Markdown digest of recent works, decisions, cards, disputes, time and tokens."""
    show(client().report(since), _digest, markdown=True)


def _digest(period: Report) -> str:
    sections = {
        "Finished": [_work(work) for work in period.finished],
        "Dropped": [_work(work) for work in period.dropped],
        "Blocked": [_work(work) for work in period.running if work.id in period.blocked],
        "Still running": [_work(work) for work in period.running if work.id not in period.blocked],
        "Decisions": [_decision(decision) for decision in period.decisions],
        "New cards": [f"- {_escaped(card.path)} ({card.by}, {card.date[:10]})" for card in period.new_cards],
        "Changed cards": [f"- {_escaped(card.path)} ({card.by}, {card.date[:10]})" for card in period.changed_cards],
        "Open disputes": [f"- {_escaped(d.card)}, in issue {_escaped(d.issue)}" for d in period.disputes],
        "Your conversations outside works": _conversations(period.conversations),
        "Private conversations outside works": [f"- {_escaped(str(count))}" for count in period.other_conversations],
        "Is memory helping?": _recall_summary(period.helping),
        "By project": _table("Project", period.projects),
        "By person": _table("Person", period.people),
    }
    parts = ["\n".join([f"## {title}\n", *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join([f"# Report since {period.since}", *(parts or ["Nothing has happened since then."])])


def _conversations(conversations: Sequence[OwnConversation]) -> list[str]:
    lines = []
    for each in conversations[:_CONVERSATIONS_LISTED]:
        turns = "1 turn" if each.turns == 1 else f"{each.turns:,} turns"
        about = [each.agent, *each.projects, turns, each.last_active_at[:10]]
        lines.append(f"- {_escaped(each.title)} (`{each.id}`, {_escaped(', '.join(about))})")
    unlisted_count = len(conversations) - len(lines)
    return [*lines, f"- {unlisted_count:,} earlier: see `memory.talk conversation list`."] if unlisted_count else lines


def _recall_summary(summary: RecallSummary) -> list[str]:
    entries_by_title = {
        "Given most": [f"{each.path} ({each.times}×)" for each in summary.most_given],
        f"Cards never given ({summary.never_given_count:,})": summary.never_given,
        "Edits that a rule stopped": [f"{each.path} ({each.times}×)" for each in summary.stopped_edits],
        f"Prompts that found nothing ({summary.unanswered_count:,})": summary.unanswered,
    }
    lines = [f"- Tokens given: {summary.tokens:,}"]
    for title, entries in entries_by_title.items():
        if entries:
            lines += [f"- {title}", *(f"  - {_escaped(entry)}" for entry in entries)]
    return lines if summary.tokens else []


def _decision(decision: ReportedDecision) -> str:
    about = [decision.by, decision.date[:10], *(["unreviewed"] if decision.unreviewed else [])]
    return f"- {_escaped(decision.issue)}: {_escaped(decision.claim)} ({', '.join(about)})"


def _work(work: Work) -> str:
    about = ", ".join(filter(None, [f"`{work.id}`", work.delivery]))
    result = work.reason or work.answer
    return f"- {_escaped(work.goal)} ({about})" + (f": {_escaped(result)}" if result else "")


def _table(subject: str, efforts: Sequence[Effort]) -> list[str]:
    rows = [
        f"| {_escaped(e.name)} | {e.turns:,} | {_duration(e.seconds)} | {e.input_tokens:,} | {e.output_tokens:,} |"
        for e in efforts
    ]
    if private_turns := sum(each.private_turns for each in efforts):
        rows.append(f"\nTime and tokens leave out the turns in private conversations ({private_turns:,}).")
    if not rows:
        return []
    return [f"| {subject} | Turns | Time | Tokens in | Tokens out |", "|---|--:|--:|--:|--:|", *rows]


def _duration(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _escaped(text: str) -> str:
    """Shorten a text to one line, and escape it so that it cannot start a heading, a link, a tag or a table cell."""
    return re.sub(r"[\\|<\[]|^#", r"\\\g<0>", shorten(text, 300))
