"""Render the parts of a brief that come from its work: the goal, the issue, the inbox and earlier works' results.

A brief is the text that an agent is given at the start, and a work is the task that the agent runs on.
"""

from collections.abc import Sequence

from memorytalk.base.forge_text import issue_as_reference, stated_goal
from memorytalk.base.phrases import Phrase
from memorytalk.base.quotes import inline, quoted
from memorytalk.base.text import shorten, tokens_in
from memorytalk.base.values.recall import BriefItem
from memorytalk.base.values.works import InboxItem, Work
from memorytalk.knowledge.recall.budget import clipped
from memorytalk.knowledge.recall.kinds.kind import Entry


def goal_heading(work: Work, ancestors: Sequence[Work], budget: int) -> str:
    """Render a work's goal, its ancestors' goals and its issue, each cut to a share of the brief's budget.

    The goals take up to two fifths of the budget, and so does the issue, but together they take at most three fifths.
    """
    text = f"# Goal: {clipped(inline(stated_goal(work)), budget // 5)}\n"
    lines = [f"Work {work.id}\n", *(f"Part of: {clipped(inline(stated_goal(a)), budget // 20)}\n" for a in ancestors)]
    for line in lines:
        if tokens_in(text + line) <= budget * 0.4:
            text += line
    return text + _issue_section(work, min(budget * 2 // 5, budget * 3 // 5 - tokens_in(text)))


def _issue_section(work: Work, most_tokens: int) -> str:
    """Render the GitHub or GitLab issue that the work was created from, if any, cut short to fit."""
    if work.issue is None:
        return ""
    section = f"\n## The issue\n{issue_as_reference(work.issue)}\n"
    if tokens_in(section) <= most_tokens:
        return section
    pointer = f"\n\nFor all of the issue, `read` {work.id}.\n"
    return clipped(section, most_tokens - tokens_in(pointer)) + pointer if most_tokens > tokens_in(pointer) else ""


def inbox_entry(news: InboxItem) -> Entry:
    about = f"{news.path}: " if news.layer == "work" else ""
    item = BriefItem(
        kind="inbox", id=str(news.id), standing="unreviewed", shown="title", why=Phrase("reason.unread", "unread")
    )
    subject = shorten(news.subject, 200)
    return "- " + inline(f"{about}{subject} ({news.by})") + "\n", item.titled(subject)


def results_of(earlier: Sequence[Work], budget: int) -> str:
    """Render the summaries of the finished works that this one depended on."""
    finished_works = [work for work in earlier if work.status == "archived"]
    tokens_per_work = budget // 4 // max(len(finished_works), 1)
    results = (
        f"{inline(shorten(stated_goal(work), 80))} ({work.id}):\n"
        f"{quoted(clipped(work.answer or 'No summary.', tokens_per_work))}\n"
        for work in finished_works
    )
    return clipped("\n## Done before this work\n" + "".join(results), budget // 3) if finished_works else ""
