"""Choose which findings from a project's git history an agent is warned about, and write the warning."""

from collections.abc import Sequence
from dataclasses import dataclass

from memorytalk.base.phrases import Phrase
from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.text import printable, shorten, tokens_in
from memorytalk.base.values.history import HistoryFinding, describe
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.sources.choices import Choices

_HEADING = "memory.talk, from this project's git history. Nothing was refused: go on if you mean it, and say why.\n"
_MOST_FINDINGS = 3


@dataclass(frozen=True)
class Findings:
    """These are the findings from one project's git history, for a prompt or for an edit.

    A finding says that the prompt or the edit uses a removed or renamed name, or that the edit undoes a commit.
    """

    project: str
    found: Sequence[HistoryFinding]
    in_prompt: bool = False


@dataclass(frozen=True)
class HistoryNotes:
    _choices: Choices
    _receipts: Receipts

    def is_wanted(self, project: str, file: str | None = None) -> bool:
        """Return whether history warnings are enabled for a project, and the file is not excluded."""
        choice = self._choices.of(project)
        return choice.enabled and not (file and Exclusions(choice.exclude).has_file(file))

    def brief(self, findings: Findings, conversation: str | None = None, also_told: Sequence[BriefItem] = ()) -> Brief:
        """Return a warning about the first few findings that are not muted, excluded or already known to the agent."""
        muted = self._choices.of(findings.project).muted
        in_context = self._receipts.items_in_context(conversation, kind="history") if conversation is not None else []
        earlier_warnings = [*in_context, *(each for each in also_told if each.kind == "history")]
        text, items = _HEADING, list[BriefItem]()
        for finding in findings.found:
            source = f"commit {finding.commit.id[:12]}"
            if source in muted or not self.is_wanted(findings.project, finding.file):
                continue
            item = BriefItem(
                kind="history",
                path=f"{findings.project}:{source}",
                id=finding.name and _label(finding.name),
                rev=finding.commit.id,
                standing="documented",
                shown="full",
                why=_why(finding),
            ).titled(_label(finding.commit.subject))
            # Normally the agent is warned about each commit only once. There are two exceptions, which are warned about
            # once per name: names that the commit renamed, and removed names that a later prompt mentions.
            is_per_name = finding.kind == "renamed" or (findings.in_prompt and item.rev not in (e.rev for e in items))
            is_repeat = any(
                each.rev == item.rev and (each.id == item.id or not is_per_name) for each in (*earlier_warnings, *items)
            )
            if not is_repeat:
                text += f"{describe(finding)}\n"
                items.append(item)
            if len(items) == _MOST_FINDINGS:
                break
        return Brief(text=text, tokens=tokens_in(text), items=items, omitted=0)


def _why(finding: HistoryFinding) -> Phrase:
    """Describe a finding for its receipt. It includes the commit's subject, since the server may have no clone."""
    subject, name = _label(finding.commit.subject), _label(finding.name or finding.file)
    match finding.kind:
        case "undoes":
            return Phrase("reason.edit_undoes_commit", "an edit of {} undoes “{}”", _label(finding.file), subject)
        case "removed":
            return Phrase("reason.removed_by_commit", "{} was removed by “{}”", name, subject)
        case "renamed":
            return Phrase(
                "reason.renamed_by_commit",
                "{} was renamed to {} by “{}”",
                name,
                _label(finding.new_name or ""),
                subject,
            )


def _label(text: str) -> str:
    return printable(shorten(text, 120))
