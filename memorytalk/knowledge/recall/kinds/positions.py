"""Index the positions that a decision rejected, so that an agent about to propose one again is warned.

An issue is a question that the team discusses, and a position is one proposed answer. A position's key in the index is
the issue's path, "#" and the position's id.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.names import top_folder
from memorytalk.base.quotes import inline
from memorytalk.base.text import shorten
from memorytalk.base.values.metas import Position
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas import layer
from memorytalk.knowledge.metas.answers import asked_in, begins_with_claim, restates
from memorytalk.knowledge.metas.catalog import LATEST
from memorytalk.knowledge.metas.decisions import decided_texts
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.rejections import objections_to, outcome_of
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.documents import IndexedText
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Entry, Kind, item_for, quoted_lines
from memorytalk.knowledge.recall.scope import LOST, tag_labels


class LostPositionKind(Kind):
    name, section = "positions", "Already tried, or decided against"

    def __init__(self, metas: Metas) -> None:
        self._metas = metas

    def changes(self, cursor: int) -> tuple[Iterable[IndexedText], int]:
        def read(db: sqlite3.Connection, head: Snapshot) -> tuple[Iterable[IndexedText], int]:
            sql = f"""SELECT objects.*, sha FROM {LATEST}
                      WHERE objects.layer = 'issue' AND objects.change > ? ORDER BY objects.change"""
            rows = db.execute(sql, [cursor]).fetchall()
            documents = (document for row in rows for document in self._documents(db, head, row))
            return documents, rows[-1]["change"] if rows else cursor

        return self._metas.catalog.query(read)

    def standing(self, match: Match, trust: Trust) -> Standing:
        return trust.of(Address("issue", match.key.rpartition("#")[0]))

    def entry(self, match: Match, trust: Trust, reader: Actor) -> Entry | None:
        """Render a rejected position, with the one that was chosen instead and the reasons."""
        path, _, position_id = match.key.rpartition("#")
        head = self._metas.repository.head
        issue = Address("issue", path)
        fields = self._readme(head, issue).fields
        decision, question = fields.get("decision", {}), asked_in(fields)
        winner, rejected = self._outcome(head, issue, fields)
        if winner is None or (loser := next((each for each in rejected if each.id == position_id), None)) is None:
            return None  # The issue was reopened or decided again a moment ago.
        reasons = [*objections_to(loser)[:3], loser.verdict]
        if edited_answer := self._edited_answer(decision.get("card"), winner, question):
            if restates(loser.claim, edited_answer, question):
                return None  # The card now says what this position said, so there is nothing to warn of.
        elif decision.get("verdict") or objections_to(loser):
            reasons.append(decision.get("verdict", ""))
        else:
            reasons += [argument.text for argument in winner.arguments if argument.stance == "for"][-2:]
        lines = [
            f"Rejected: {shorten(loser.claim, 300)}",
            f"Decided instead: {shorten(edited_answer or winner.claim, 300)}",
        ]
        lines += [f"Because: {shorten(reason, 300)}" for reason in dict.fromkeys(reasons) if reason]
        heading = "\n### " + inline(f"{path} (issue, {self.standing(match, trust)} {decision.get('date', '')}") + ")\n"
        return heading + quoted_lines(lines), item_for(match, self.standing(match, trust), path=path, id=position_id)

    def _documents(self, db: sqlite3.Connection, head: Snapshot, row: Any) -> Iterator[IndexedText]:
        """Yield removals for all of an issue's indexed positions, and then the positions that are rejected now."""
        issue = Address("issue", row["path"])
        # "$" follows "#" in ASCII, so this range has the keys that start with the issue's path and "#".
        sql = "SELECT key FROM documents WHERE kind = 'position' AND layer = ? AND key > ?2 || '#' AND key < ?2 || '$'"
        for (key,) in db.execute(sql, [LOST, issue.path]).fetchall():
            if key.rpartition("#")[0] == issue.path:
                yield IndexedText(kind="position", layer=LOST, key=key, removed=True)
        fields = self._readme(head, issue).fields
        _, rejected = self._outcome(head, issue, fields)
        for position in rejected:
            yield IndexedText(
                kind="position",
                layer=LOST,
                key=f"{issue.path}#{position.id}",
                text=position.claim,
                context=issue.title,
                folder=top_folder(issue.path),
                labels=tag_labels(fields),
                rev=row["sha"],
            )

    def _outcome(
        self, head: Snapshot, issue: Address, fields: Mapping[str, Any]
    ) -> tuple[Position | None, list[Position]]:
        """Return the position that the issue's decision chose, if any, and the positions that it rejected."""
        positions = self._metas.positions(issue, head.files(issue)) if "decision" in fields else []
        return outcome_of(issue.path, fields, positions)

    def _edited_answer(self, path: str | None, winner: Position, question: str) -> str:
        """Return the text of the decision's card if an edit has since changed its answer, and "" otherwise.

        The edited card then overrides the decision.
        """
        if path is None:
            return ""
        text = self._readme(self._metas.repository.head, card := Address("card", path)).body.strip()
        is_as_decided = begins_with_claim(text, winner.claim, question) or any(
            each.claim == winner.claim for each in decided_texts(self._metas, card, only=text)
        )
        return "" if is_as_decided else text

    def _readme(self, head: Snapshot, address: Address) -> layer.Document:
        text = (head.read(f"{address.location}/readme.md") or b"").decode(errors="replace")
        return self._metas.layers.known[address.layer].read("readme.md", text)
