"""Index cards, issues, origin files and the objects of custom layers, and render them for a brief.

These are the metas: the team's knowledge, stored as files in git, with one layer for each type of object. A brief is
the text that an agent is given about its task, and a standing tells the agent how far to trust an item.
"""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from memorytalk.base import limits
from memorytalk.base.actor import Actor, credit
from memorytalk.base.names import top_folder
from memorytalk.base.quotes import inline
from memorytalk.base.text import decode, shorten, tidy
from memorytalk.base.values.recall import BriefItem, Hit
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.metas.answers import answer_in, asked_in
from memorytalk.knowledge.metas.catalog import LATEST
from memorytalk.knowledge.metas.issues import ARGUMENTS_HEADING, claim_in_name
from memorytalk.knowledge.metas.paths import ORIGIN, Address, parent_of
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.documents import IndexedText
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Entry, Kind, item_for, quoted_lines
from memorytalk.knowledge.recall.scope import tag_labels

# These fields of issues and cards are not indexed, or a query such as `p1` would match every one of them.
_BOOKKEEPING = {
    "id",
    "position",
    "card",
    "by",
    "date",
    "disputes",
    "anchored",
    "issue",
    "links",
    "pinned",
    "rank",
    "unreviewed",
    "superseded_by",
    "project",
    "challenge",
    "ids_used",
    "forbid_in",
    "former_names",
}
_GIST_CHARACTERS = 120
# A disputed card is shown with at most this many of the positions that oppose it.
_MOST_RIVALS = 3


class MetaKind(Kind):
    name, section = "metas", "Cards"

    def __init__(self, metas: Metas) -> None:
        self._metas = metas

    def changes(self, cursor: int) -> tuple[Iterable[IndexedText], int]:
        def read(db: sqlite3.Connection, head: Snapshot) -> tuple[Iterable[IndexedText], int]:
            sql = f"SELECT objects.*, sha FROM {LATEST} WHERE objects.change > ? ORDER BY objects.change"
            rows = db.execute(sql, [cursor]).fetchall()
            return (self._document(head, row) for row in rows), rows[-1]["change"] if rows else cursor

        return self._metas.catalog.query(read)

    def standing(self, match: Match, trust: Trust) -> Standing | None:
        return trust.of(Address(match.layer, match.key)) if self._metas.layers.known[match.layer].recall else None

    def entry(self, match: Match, trust: Trust, reader: Actor) -> Entry:
        address = Address(match.layer, match.key)
        return card_text(self._metas, address, trust), item_for(match, trust.of(address), path=match.key)

    def linked(self, hit: Hit, match: Match) -> Hit:
        layer, location = self._metas.layers.known[match.layer], Address(match.layer, match.key).location
        return replace(hit, layer=layer.name, file=f"{location}/{layer.main_file}" if layer.main_file else location)

    def _document(self, head: Snapshot, row: Any) -> IndexedText:
        address = Address(row["layer"], row["path"])
        document = IndexedText(
            kind="meta",
            layer=address.layer,
            key=address.path,
            title=address.title,
            context=parent_of(address.path),
            folder=top_folder(address.path),
            rev=row["sha"],
            removed=not row["alive"],
        )
        if document.removed:
            return document
        if address.layer == ORIGIN:
            return replace(
                document, text=tidy(decode(head.read(address.path) or b"") or "")[: limits.INDEXED_CHARACTERS]
            )
        layer = self._metas.layers.known[address.layer]
        parts = {file: layer.read(file, text) for file, text in head.files(address).items()}
        main = parts.pop(layer.main_file or "", None)
        fields = main.fields if main else {}
        skipped_fields = _BOOKKEEPING if layer.builtin else ()
        texts = [main.body, *_field_values(fields, skipped_fields)] if main else []
        for file, part in parts.items():
            texts += [
                # A position without a `claim` field has its claim in its file's name.
                "" if "claim" in part.fields else claim_in_name(file),
                *_field_values(part.fields, skipped_fields),
                part.body.replace(ARGUMENTS_HEADING, ""),
            ]
        project = fields.get("project", "*") if address.layer == "card" else "*"  # "*" means every project.
        return replace(
            document,
            text="\n".join(filter(None, texts))[: limits.INDEXED_CHARACTERS],
            labels=tag_labels(fields),
            pinned=fields.get("pinned") is True,
            status=_status(address, fields),
            namespace=None if project == "*" else PROJECT_PREFIX + project,
        )


def _status(address: Address, fields: Mapping[str, Any]) -> str:
    """Return an object's status in the index. A superseded card can be searched for, but is not recalled."""
    if address.layer == "issue":
        return "decided" if "decision" in fields else "open"
    return "superseded" if address.layer == "card" and "superseded_by" in fields else ""


def _field_values(value: Any, skip: Collection[str]) -> Iterator[str]:
    """Yield every scalar in nested front matter as a string, except under the keys in `skip`."""
    if isinstance(value, dict):
        value = [inner for name, inner in value.items() if name not in skip]
    if isinstance(value, list):
        yield from (text for inner in value for text in _field_values(inner, skip))
    else:
        yield str(value)


def card_text(metas: Metas, address: Address, trust: Trust) -> str:
    """Render a card with its standing.

    A disputed card also lists the rival positions in its issue. A stale card lists the files that changed after it.
    """
    layer = metas.layers.known[address.layer]
    files = metas.repository.head.files(address)
    main = layer.read(layer.main_file or "", files.get(layer.main_file or "", ""))
    fields = {"context": main.fields.get("context")} if layer.builtin else main.fields
    if layer.builtin and (forbid := main.fields.get("forbid")):
        fields[f"never add, in {', '.join(main.fields.get('paths', ['any file']))}"] = "  ".join(forbid)
    lines = [f"{name}: {value}" for name, value in fields.items() if value is not None] + main.body.splitlines()
    standing = trust.of(address)
    notes = [layer.name, standing, *(["pinned"] if main.fields.get("pinned") is True else [])]
    if layer.builtin and (stamp := main.fields.get("unreviewed")):
        notes.append(inline(f"by {credit(stamp['by'], stamp.get('agent', 'agent'))}; no person has kept it"))
    text = f"\n### {inline(address.path)} ({', '.join(notes)})\n{quoted_lines(lines)}"
    if standing == "disputed":
        issue = Address("issue", main.fields.get("issue", address.path))
        positions = metas.positions(issue, metas.repository.head.files(issue))
        issue_readme = metas.layers.known["issue"].read(
            "readme.md", metas.repository.head.files(issue).get("readme.md", "")
        )
        own_position_id = issue_readme.fields.get("challenge", {}).get("position")
        answer_of = partial(answer_in, question=asked_in(issue_readme.fields))
        rivals = [
            each for each in positions if each.id != own_position_id and answer_of(each.claim) != answer_of(main.body)
        ]
        # Ids are numbered, so sorting by length first puts `p10` after `p9`.
        latest_rivals = sorted(rivals, key=lambda position: (len(position.id), position.id))[-_MOST_RIVALS:]
        claims = [f"{position.id}: {shorten(position.claim, 400)}" for position in latest_rivals]
        text += f"Not decided yet. Issue {inline(issue.path)} holds against it:\n{quoted_lines(claims)}"
    if address.layer == "card" and (changed_files := trust.stale.get(address.path)):
        names = inline(shorten(", ".join(changed_files), 200))
        text += f"Check it before you rely on it: {names} changed after it was written.\n"
    return text


def gist_of(metas: Metas, card: str) -> str:
    """Return the start of a card's text, on one line."""
    files = metas.repository.head.files(Address("card", card))
    return shorten(metas.layers.known["card"].read("readme.md", files.get("readme.md", "")).body, _GIST_CHARACTERS)


def title_entry(match: Match, standing: Standing, gist: str = "") -> Entry:
    """Render a match as one line of a list.

    Callers pass a `gist` for a card that records a decision, because the decision can change while the title stays.
    """
    notes: list[str] = []
    if match.layer != "issue":  # Being a card and being settled are the usual case, and are not mentioned.
        notes = [each for each in (match.layer, standing) if each not in ("card", "settled")]
    item = BriefItem(kind=match.layer, path=match.key, rev=match.rev, standing=standing, shown="title", why=match.why)
    if gist:
        line = f"{gist} (see {', '.join([match.key, *notes])})"
    elif notes:
        line = f"{match.key} ({', '.join(notes)})"
    else:
        line = match.key
    return f"- {inline(line)}\n", item
