"""Render a card's story, which is the answer to `why`, as Markdown.

A card is a statement in the team's knowledge. Its story has the debates behind it, and the agents that were given it.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from memorytalk.base.quotes import quoted
from memorytalk.base.text import one_line, shorten
from memorytalk.base.values.metas import Position
from memorytalk.base.values.why import CitedSource, Debate, Decision, Dispute, Story, Use, Version

_LATEST = 20
_ABSENCES = {"erased": "erased", "private": "not yours to see", "missing": "not found"}


def render_story(story: Story) -> str:
    changed = f" Changed since: {', '.join(story.changed_files)}." if story.changed_files else ""
    parts = [
        f"# Why `{story.path}`",
        quoted(story.body),
        f"Standing: **{story.standing}**.{changed}",
        _section("Decisions", map(_decision, story.decisions)) or "No decision is recorded for it.",
        _section("Disputes", map(_dispute, story.disputes)),
        *map(_debate, story.debates),
        _section("Sources", (line for source in story.sources for line in _source(source))),
        _section("Revisions", _latest([_version(version) for version in story.revisions])),
        _section("Given to", _latest([_use(use) for use in story.uses])),
        _section("Given in private conversations", (f"- {count}" for count in story.other_conversations)),
    ]
    return "\n\n".join(filter(None, parts))


def _section(title: str, lines: Iterable[str]) -> str:
    return f"## {title}\n\n{text}" if (text := "\n".join(lines)) else ""


def _latest(lines: list[str]) -> list[str]:
    earlier_count = len(lines) - _LATEST
    return (
        [f"- {earlier_count:,} earlier: see `memory.talk why --json`.", *lines[earlier_count:]]
        if earlier_count > 0
        else lines
    )


def _when(date: str) -> str:
    return datetime.fromisoformat(date).astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")


def _decision(decision: Decision) -> str:
    verdict = f"\n  - verdict: {one_line(decision.verdict)}" if decision.verdict else ""
    # A name such as "ann's claude, kept by bob" needs a closing comma.
    by = f"{decision.by}," if "," in decision.by else decision.by
    return f"- {_when(decision.date)}, {by} chose {decision.position}: {one_line(decision.claim)}{verdict}"


def _dispute(dispute: Dispute) -> str:
    claim = f"claimed: {one_line(dispute.claim)}" if dispute.claim else "reopened the issue."
    return f"- {_when(dispute.date)}, {dispute.by} {claim}"


def _debate(debate: Debate) -> str:
    lines = (line for position in debate.positions for line in _position(position, debate))
    return _section(f"Issue `{debate.issue}`: {one_line(debate.question)}", lines)


def _position(position: Position, debate: Debate) -> Iterator[str]:
    outcomes = {debate.chosen: "chosen"} | dict.fromkeys(debate.rejected, "rejected")
    # In a decided issue, a position that was neither chosen nor rejected restates the chosen one.
    outcome = outcomes.get(position.id, f"{debate.chosen} in other words" if debate.chosen else "open")
    yield f"- {position.id} ({outcome}): {one_line(position.claim)}"
    if position.reasoning:
        yield f"  - {one_line(position.reasoning)}"
    if position.verdict:
        yield f"  - verdict: {one_line(position.verdict)}"
    for argument in position.arguments:
        yield f"  - {argument.stance}{f' ({argument.by})' if argument.by else ''}: {one_line(argument.text)}"
        yield from (f"    - evidence: {evidence}" for evidence in argument.evidence)


def _source(source: CitedSource) -> Iterator[str]:
    name = one_line(source.ref) if source.kind in ("url", "other") else f"{source.kind} `{one_line(source.ref)}`"
    about = ", ".join(filter(None, [source.by, source.date and _when(source.date), source.work]))
    text = _ABSENCES.get(source.state) or one_line(source.text or "")
    yield f"- {name}" + (f" ({about})" if about else "") + (f": {text}" if text else "")
    if source.quote:
        yield f"  - quoting: “{one_line(source.quote)}”"


def _version(version: Version) -> str:
    reason = f" ({version.reason})" if version.reason else ""
    return f"- `{version.rev[:10]}` {_when(version.date)}, {version.by}: {version.subject}{reason}"


def _use(use: Use) -> str:
    outside = f"outside any work, in conversation `{use.conversation}`" if use.conversation else "outside any work"
    where = f"in {use.work} ({shorten(use.goal or '')})" if use.work else outside
    return f"- {_when(use.date)}, {use.user}'s {use.agent} {where}: `{(use.rev or '')[:10]}`, {use.standing}"
