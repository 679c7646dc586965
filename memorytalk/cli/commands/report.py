"""The `report` command formats the server's summary of a period as Markdown."""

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
@click.option("--since", default="7d", show_default=True, metavar="WHEN", help="The start: 24h, 7d, 2w, or a UTC date.")
def report(since: str) -> None:
    """Print a Markdown digest of recent works, decisions, cards, disputes, time and tokens."""
    show(client().report(since), _digest, markdown=True)


def _digest(found: Report) -> str:
    sections = {
        "Finished": [_work(work) for work in found.finished],
        "Dropped": [_work(work) for work in found.dropped],
        "Blocked": [_work(work) for work in found.running if work.id in found.blocked],
        "Still running": [_work(work) for work in found.running if work.id not in found.blocked],
        "Decisions": [_decision(decision) for decision in found.decisions],
        "New cards": [f"- {_text(card.path)} ({card.by}, {card.date[:10]})" for card in found.new_cards],
        "Changed cards": [f"- {_text(card.path)} ({card.by}, {card.date[:10]})" for card in found.changed_cards],
        "Open disputes": [f"- {_text(d.card)}, in issue {_text(d.issue)}" for d in found.disputes],
        "Your conversations outside works": _conversations(found.conversations),
        "Private conversations outside works": [f"- {_text(str(count))}" for count in found.other_conversations],
        "Is memory helping?": _recall_summary(found.helping),
        "By project": _table("Project", found.projects),
        "By person": _table("Person", found.people),
    }
    parts = ["\n".join([f"## {title}\n", *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join([f"# Report since {found.since}", *(parts or ["Nothing has happened since then."])])


def _conversations(found: Sequence[OwnConversation]) -> list[str]:
    lines = []
    for each in found[:_CONVERSATIONS_LISTED]:
        about = [each.agent, *each.projects, f"{each.turns:,} turn{'s' * (each.turns != 1)}", each.last_active_at[:10]]
        lines.append(f"- {_text(each.title)} (`{each.id}`, {_text(', '.join(about))})")
    earlier = len(found) - len(lines)
    return [*lines, f"- {earlier:,} earlier: see `memory.talk conversation list`."] if earlier else lines


def _recall_summary(found: RecallSummary) -> list[str]:
    lists = {
        "Given most": [f"{each.path} ({each.times}×)" for each in found.most_given],
        f"Cards never given ({found.never_given_count:,})": found.never_given,
        "Edits that a rule stopped": [f"{each.path} ({each.times}×)" for each in found.stopped_edits],
        f"Prompts that found nothing ({found.unanswered_count:,})": found.unanswered,
    }
    lines = [f"- Tokens given: {found.tokens:,}"]
    for title, entries in lists.items():
        lines += [f"- {title}", *(f"  - {_text(entry)}" for entry in entries)] if entries else []
    return lines if found.tokens else []


def _decision(decision: ReportedDecision) -> str:
    about = [decision.by, decision.date[:10], *(["unreviewed"] if decision.unreviewed else [])]
    return f"- {_text(decision.issue)}: {_text(decision.claim)} ({', '.join(about)})"


def _work(work: Work) -> str:
    about, result = ", ".join(filter(None, [f"`{work.id}`", work.delivery])), work.reason or work.answer
    return f"- {_text(work.goal)} ({about})" + (f": {_text(result)}" if result else "")


def _table(subject: str, efforts: Sequence[Effort]) -> list[str]:
    rows = [
        f"| {_text(e.name)} | {e.turns:,} | {_duration(e.seconds)} | {e.input_tokens:,} | {e.output_tokens:,} |"
        for e in efforts
    ]
    if private := sum(each.private_turns for each in efforts):
        rows.append(f"\nTime and tokens leave out the turns in private conversations ({private:,}).")
    return rows and [f"| {subject} | Turns | Time | Tokens in | Tokens out |", "|---|--:|--:|--:|--:|", *rows]


def _duration(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _text(text: str) -> str:
    """Shorten a text to one line, and escape it so that it cannot start a heading, a link, a tag or a table cell."""
    return re.sub(r"[\\|<\[]|^#", r"\\\g<0>", shorten(text, 300))
