"""Render a chosen passage, or a correction to one, as text for an agent and as an item for the receipt.

A passage is a part of a project's document, commit or past conversation. A receipt records what the agent was given, so
that it can be sent a correction when that changes.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memorytalk.base.outline import Outline, outline_of
from memorytalk.base.phrases import Phrase
from memorytalk.base.quotes import inline
from memorytalk.base.sources.citations import numbered_title
from memorytalk.base.text import one_line, shorten
from memorytalk.base.values.history import HistoryFinding, describe
from memorytalk.base.values.recall import BriefItem
from memorytalk.base.values.sources import SourceText
from memorytalk.knowledge.recall.excerpts import Excerpt, opening
from memorytalk.knowledge.recall.kinds.kind import Entry, quoted_lines
from memorytalk.knowledge.recall.scope import COMMITS, CONVERSATIONS, RECORDS
from memorytalk.knowledge.sources.exchange_ids import exchange_id
from memorytalk.knowledge.sources.finder import SourceFinder
from memorytalk.knowledge.sources.records import decision_of
from memorytalk.knowledge.sources.selection import Passage

_WARNINGS = {"superseded": "This no longer holds.\n", "dropped": "This was rejected, or tried and dropped.\n"}
TITLE_CHARACTERS = 110
_CORRECTION_TOKENS = 400


@dataclass(frozen=True, kw_only=True)
class PassageView:
    """A view has all the data needed to render a passage, so that rendering does not need the index."""

    item: BriefItem
    layer: str
    title: str
    date: str
    notes: Sequence[str]
    # These are the document's title and the section's heading.
    trail: Sequence[str] = ()
    lines: Sequence[str] = ()

    @property
    def project(self) -> str:
        return (self.item.path or "").partition(":")[0]

    @property
    def text(self) -> str:
        return "\n".join([self.title, *self.trail[1:], *self.lines])


def view_of(passage: Passage, finder: SourceFinder) -> PassageView:
    """Build what a brief shows of a passage, and the item that records it in the receipt.

    A passage without an excerpt is shown by its title alone. Otherwise the view also has the excerpt's lines, and a
    trail of the titles and headings that lead to them.
    """
    graph = finder.graph
    row, excerpt, layer = passage.found.row, passage.excerpt, passage.found.match.layer
    standing = graph.standing(row)
    notes: list[str] = [standing]
    if layer == RECORDS and (successor := graph.successor(row)):
        notes = [f"superseded by {successor['name']}"]
    elif row["kind"] == "document" and not row["reviewed"]:
        notes.append("only proposed")
    section = (
        _section_text(finder.outline(passage.found), excerpt.heading) if excerpt and row["kind"] == "document" else None
    )
    source, title, date = row["key"], row["title"], graph.date(row)
    if layer == CONVERSATIONS and (core := finder.core(passage.found)):
        source, title, date = exchange_id(source, core[0].round, core[-1].round), core[0].asked, core[-1].time
    receipt_title = numbered_title(row["name"], title) if layer == RECORDS else title
    if excerpt and row["owner"]:
        # The agent is not given a private conversation's title, so the receipt must not reveal it.
        receipt_title = excerpt.text
    if passage.evidence is None:
        why = passage.found.match.why
    else:
        why = Phrase("reason.evidence", "evidence {}", f"{passage.evidence:.2f}")
    item = BriefItem(
        kind="passage",
        path=source,
        id=_section_id(section) if section else None,
        rev=row["version"],
        standing=standing,
        shown="full" if excerpt else "title",
        why=why,
    ).titled(shorten(receipt_title, TITLE_CHARACTERS))
    view = PassageView(item=item, layer=layer, title=shorten(title, TITLE_CHARACTERS), date=date, notes=notes)
    if excerpt is None:
        return view
    if date:
        notes.append(date[:10])
    if passage.overrides:
        notes.append("later than the next, on the same matter")
    trail = []
    if layer not in (COMMITS, CONVERSATIONS):
        trail.append(view.title)
        if excerpt.heading not in row["title"]:
            trail.append(shorten(excerpt.heading, TITLE_CHARACTERS))
    lines = excerpt.text.splitlines()
    if layer == COMMITS:
        lines.insert(0, row["title"])
    return replace(view, notes=notes, trail=trail, lines=lines)


def entry_for(view: PassageView, removals: Sequence[HistoryFinding], prompt: str) -> Entry:
    """Render a passage.

    `removals` lists the passage's identifiers and paths that the code has removed or renamed, which may make it stale.
    """
    item, notes = view.item, list(view.notes)
    # A removed name makes a decision record stale only if its title or the prompt has that name.
    decisive = (each for each in removals if view.layer != RECORDS or (each.name or "") in f"{view.title} {prompt}")
    if item.standing in ("documented", "said") and any(each.kind == "removed" for each in decisive):
        item = replace(item, standing="stale")
        notes[0] = "stale"  # The first note is the standing.
    if item.shown == "title":
        line = f"{item.path} ({', '.join([*notes, *map(_what_became_of, removals[:1])])}): {view.title}"
        return f"- {inline(line)}\n", item
    heading = " › ".join([f"{item.path} ({', '.join(notes)})", *view.trail])
    warning = _WARNINGS.get(item.standing, "")
    removal_notes = [f"{_what_became_of(each)}." for each in removals]
    if item.standing == "stale":
        removal_notes[0] = describe(removals[0])
        warning = "The code has changed since this was written.\n"
    text = f"\n### {inline(heading)}\n{warning}{quoted_lines(view.lines)}"
    return text + "".join(f"{note}\n" for note in removal_notes), item


def _what_became_of(finding: HistoryFinding) -> str:
    fate = f"renamed to `{finding.new_name}`" if finding.new_name else "removed"
    return inline(f"`{finding.name}` was {fate} by commit {finding.commit.id[:12]}")


def correction_for(item: BriefItem, current: SourceText | None) -> Entry | None:
    """Return the correction for a passage that an agent was given, or None if it has not changed."""
    source = inline(item.path or "")
    if current is None:
        deleted = replace(item, rev=None, standing="dropped", why=Phrase("correction.deleted", "was deleted"))
        return (f"\n{source} was deleted. Do not rely on it.\n", deleted) if item.rev else None
    if item.standing == "stale":  # The code made it stale, which is no change to the document.
        item = replace(item, standing="documented")
    if (current.version, current.standing) == (item.rev, item.standing):
        return None
    # An item's id is a hash and a heading. If the agent read the whole document, the id has no heading.
    _, has_heading, heading = (item.id or "").partition(" ")
    part = _section_text(outline_of(current.text, current.id), heading if has_heading else None)
    if (_section_id(part), current.standing) == (item.id, item.standing):
        return None
    text = opening(part.text.splitlines(), _CORRECTION_TOKENS)
    message = (
        f"\n{source} has changed. {_WARNINGS.get(current.standing, '')}It now says:\n{quoted_lines(text.splitlines())}"
    )
    changed = replace(
        item, rev=current.version, standing=current.standing, why=Phrase("correction.changed", "has changed")
    ).titled(current.title)
    return message, replace(changed, id=_section_id(part)) if has_heading else changed


def _section_text(outline: Outline, heading: str | None) -> Excerpt:
    """Return a document's text under a heading, or the whole text if that heading has no text."""
    sections = [each for each in outline.sections if each.heading == heading]
    if (decision := decision_of(outline)) and decision[0].heading == heading:
        sections += decision[1:]
    blocks = [block for each in sections for block in each.prose]
    blocks = blocks or [block for each in outline.sections for block in each.prose]
    return Excerpt(heading or "", "\n".join(map(one_line, blocks)))


def _section_id(part: Excerpt) -> str:
    """Identify a section by a hash of its text and by its heading, so that a change to it can be detected."""
    return f"{hashlib.sha256(part.text.encode()).hexdigest()[:10]} {part.heading}"
