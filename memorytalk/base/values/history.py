"""These values are history warnings: what git's history shows about an edit or a prompt."""

import re
from dataclasses import dataclass
from typing import Literal

from memorytalk.base.quotes import inline
from memorytalk.base.text import one_line, tokens_in
from memorytalk.base.text_comparison import sentences

_SUBJECT_TOKENS, _REASON_TOKENS = 30, 55
# These lines of a commit's message give no reason: git's own text for a revert, a heading, or a bare reference or URL.
_NO_REASON = re.compile(r"(This reverts commit|changes made to) [0-9a-f]{7}|#+ |(\w+:? )?(#\d+|https?://\S+)\.?$")
_PARAGRAPH_END = re.compile(r"\n\s*\n|\n(?=\s*[-*] )")


@dataclass(frozen=True, kw_only=True)
class CommitNote:
    """A note has a commit's message, with its secrets masked and without its trailers."""

    id: str
    subject: str
    # The rest of the message. It may be empty.
    reason: str
    author: str
    # The author's date, or "" if it is broken.
    date: str


@dataclass(frozen=True, kw_only=True)
class OwnWork:
    """A commit counts as the agent's own if it meets each of these conditions that is set."""

    # The agent's commits are not reachable from this one.
    start_commit: str | None = None
    # The agent's commits were written at this time or later. The format is that of `base.clock.timestamp`.
    started_at: str | None = None


@dataclass(frozen=True, kw_only=True)
class HistoryFinding:
    """An edit undoes `commit`, or a text names something that `commit` removed or renamed."""

    kind: Literal["undoes", "removed", "renamed"]
    commit: CommitNote
    # For `undoes` this is the edited file, and otherwise the file that held the name. It is relative to the repository.
    file: str
    # Where the edit is, in the file as it is afterwards.
    line: int | None = None
    # The identifier or the path that was removed or renamed.
    name: str | None = None
    new_name: str | None = None


def describe(finding: HistoryFinding) -> str:
    """Describe a finding in about 100 tokens. The commit's message is a block quote below the first line."""
    note, file, name = finding.commit, inline(finding.file), inline(finding.name or finding.file)
    commit = f"commit {note.id[:12]}" + (f" ({note.date[:10]})" if note.date else "")
    where = "" if name == file or not file else f" in {file}"
    match finding.kind:
        case "undoes":
            location = f"{file}:{finding.line}" if finding.line else file
            lead = f"The change to {location} undoes {commit}:"
        case "removed":
            lead = f"`{name}`{where} was removed by {commit}:"
        case "renamed":
            lead = f"`{name}`{where} was renamed to `{inline(finding.new_name or '')}` by {commit}:"
    excerpts = [_clipped(note.subject, _SUBJECT_TOKENS), short_reason(note)]
    return "\n".join([lead, *(f"> {inline(part)}" for part in excerpts if part)])


def short_reason(note: CommitNote) -> str:
    """Return the first whole sentences of a commit's reason. A sentence is cut only if it is too long by itself."""
    chosen: list[str] = []
    for paragraph in _PARAGRAPH_END.split(note.reason):
        for sentence in sentences(one_line(paragraph)):
            if _NO_REASON.match(sentence):
                continue
            if tokens_in(" ".join([*chosen, sentence])) > _REASON_TOKENS:
                return " ".join(chosen) or _clipped(sentence, _REASON_TOKENS)
            chosen.append(sentence)
    return " ".join(chosen)


def _clipped(text: str, tokens: int) -> str:
    if tokens_in(text) <= tokens:
        return text
    text = text[: tokens * 4]
    while tokens_in(text) >= tokens:
        text = text[:-1]
    return f"{text.rstrip()}…"
