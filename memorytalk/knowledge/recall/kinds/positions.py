"""Positions that lost, as a warning to whoever is about to propose them again."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.names import top_folder
from memorytalk.base.quoting import inline
from memorytalk.base.text import shorten
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas.catalog import LATEST
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.documents import Document
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Entry, Kind, item_for, quoted_lines
from memorytalk.knowledge.recall.scope import LOST, tag_labels


class LostPositionKind(Kind):
    name, section = "positions", "Already tried, or decided against"

    def __init__(self, metas: Metas) -> None:
        self._metas = metas

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        def read(db: sqlite3.Connection, head: Snapshot) -> tuple[Iterable[Document], int]:
            sql = f"""SELECT objects.*, sha FROM {LATEST}
                      WHERE objects.layer = 'issue' AND objects.change > ? ORDER BY objects.change"""
            rows = db.execute(sql, [cursor]).fetchall()
            documents = (document for row in rows for document in self._documents(db, head, row))
            return documents, rows[-1]["change"] if rows else cursor

        return self._metas.catalog.query(read)

    def standing(self, match: Match, trust: Trust) -> Standing:
        return trust.of(Address("issue", match.key.rpartition("#")[0]))

    def entry(self, match: Match, trust: Trust, reader: Actor) -> Entry | None:
        """What was decided instead, and the arguments that the position lost on."""
        path, _, position_id = match.key.rpartition("#")
        files = self._metas.repository.head.files(Address("issue", path))
        decision = (
            self._metas.layers.known["issue"].read("readme.md", files.get("readme.md", "")).fields.get("decision", {})
        )
        positions = {position.id: position for position in self._metas.positions(Address("issue", path), files)}
        lost, won = positions.get(position_id), positions.get(decision.get("position"))
        if lost is None or won is None:  # The issue was reopened a moment ago.
            return None
        against = [argument.text for argument in lost.arguments if argument.stance == "against"]
        reasons = [*against[:3], lost.verdict, decision.get("verdict")]
        reasons += [] if against else [argument.text for argument in won.arguments if argument.stance == "for"][:2]
        lines = [f"Rejected: {shorten(lost.claim, 300)}", f"Decided instead: {shorten(won.claim, 300)}"]
        lines += [f"Because: {shorten(reason, 300)}" for reason in reasons if reason]
        heading = "\n### " + inline(f"{path} (issue, {self.standing(match, trust)} {decision.get('date', '')}") + ")\n"
        return heading + quoted_lines(lines), item_for(match, self.standing(match, trust), path=path, id=position_id)

    def _documents(self, db: sqlite3.Connection, head: Snapshot, row: Any) -> Iterator[Document]:
        issue = Address("issue", row["path"])
        sql = "SELECT key FROM documents WHERE kind = 'position' AND layer = ? AND key > ?2 || '#' AND key < ?2 || '$'"
        for (key,) in db.execute(sql, [LOST, issue.path]).fetchall():
            if key.rpartition("#")[0] == issue.path:
                yield Document(kind="position", layer=LOST, key=key, removed=True)
        files = head.files(issue)
        fields = self._metas.layers.known["issue"].read("readme.md", files.get("readme.md", "")).fields
        for position in self._metas.positions(issue, files) if "decision" in fields else ():
            if position.id != fields["decision"]["position"]:
                yield Document(
                    kind="position",
                    layer=LOST,
                    key=f"{issue.path}#{position.id}",
                    text=position.claim,
                    context=issue.title,
                    folder=top_folder(issue.path),
                    labels=tag_labels(fields),
                    rev=row["sha"],
                )
