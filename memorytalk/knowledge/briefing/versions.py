"""Read a card's history, to compare the version that an agent was given with the current one."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memorytalk.base.values.recall import BriefItem
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas

_CHANGES = "SELECT changes.*, sha, stack, author, subject, body FROM changes JOIN commits USING (seq)"


@dataclass(frozen=True)
class CardVersion:
    """A version is a card as one commit left it. It is not `alive` if that commit deleted it."""

    path: str
    rev: str
    # This is the commit that has all the layers of the team's knowledge as they were after the change.
    stack: str
    alive: bool
    author: str
    message: CommitMessage


def versions_since(metas: Metas, items: Sequence[BriefItem]) -> list[list[CardVersion]]:
    """Return for each item the version that was given and all later ones, following moves.

    An item's list is empty if the history no longer has the version that was given.
    """

    def follow(db: sqlite3.Connection, item: BriefItem) -> list[CardVersion]:
        at_path = f"{_CHANGES} WHERE layer = 'card' AND path = ?"
        rows: list[Any] = []
        first_row = db.execute(f"{at_path} AND sha = ?", [item.path, item.rev]).fetchone()
        while first_row:
            sql = f"{_CHANGES} WHERE lineage = ? AND id >= ? ORDER BY id"
            rows += db.execute(sql, [first_row["lineage"], first_row["id"]]).fetchall()
            # A card that is deleted and written again has a new lineage.
            first_row = db.execute(f"{at_path} AND id > ? ORDER BY id", [rows[-1]["path"], rows[-1]["id"]]).fetchone()
        return [_version(row) for row in rows]

    return metas.catalog.query(lambda db, _: [follow(db, item) for item in items])


def last_ruling(metas: Metas, card: str) -> CardVersion | None:
    """Return the latest change to the `readme.md` of a card's issue, which is where a dispute begins and ends."""
    sql = f"""{_CHANGES} WHERE layer = 'issue' AND files LIKE '%"readme.md"%' AND path IN (
        SELECT target FROM links WHERE layer = 'card' AND path = ? AND field = 'issue') ORDER BY id DESC LIMIT 1"""
    return next(map(_version, metas.catalog.rows(sql, card)), None)


def wording(metas: Metas, snapshot: Snapshot, path: str) -> tuple[object, str] | None:
    """Return the parts of a card that an agent is shown, for comparison, or None if it does not exist.

    Its tags, links and pin are left out, because they can change without making it wrong.
    """
    if not snapshot.has(address := Address("card", path)):
        return None
    layer = metas.layers.known["card"]
    readme = layer.read("readme.md", snapshot.files(address).get("readme.md", ""))
    rule = readme.fields.get("forbid")
    if rule:  # The paths are shown only with a rule.
        rule = rule, readme.fields.get("paths")
    return (readme.fields.get("context"), rule), readme.body.strip()


def _version(row: Any) -> CardVersion:
    message = CommitMessage.parse(f"{row['subject']}\n\n{row['body']}")
    return CardVersion(
        path=row["path"],
        rev=row["sha"],
        stack=row["stack"],
        alive=row["kind"] != "removed",
        author=row["author"],
        message=message,
    )
