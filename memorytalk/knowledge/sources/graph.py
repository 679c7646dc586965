"""Query the links between sources: which records a file or commit cites, and what has replaced or reverted what.

A source is a project's document, commit or file of code. A record is a decision record, such as an ADR, and its labels
are the names and numbers by which others cite it.
"""

import json
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from typing import Any, cast

from memorytalk.base.sources.citations import labels_of, place_of
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.recall.scope import RECORDS

_ROWS = """SELECT sources.*, key, title, status, reviewed, owner
           FROM sources JOIN documents ON documents.id = document"""
# This selects the records that the source `?1` cites by a label, or changed.
_RECORDS_OF = f"""
    SELECT record.document FROM sources own CROSS JOIN links cited ON cited.source = own.id AND cited.role = 'cites'
    CROSS JOIN links label ON label.target = cited.target AND label.role = 'label'
    CROSS JOIN sources record ON record.id = label.source AND record.project = own.project WHERE own.id = ?1
    UNION SELECT record.document FROM sources own CROSS JOIN links ON source = own.id AND role = 'file'
    CROSS JOIN sources record ON (record.project, record.name) = (own.project, target)
    WHERE own.id = ?1 AND record.layer = '{RECORDS}' """
_MOST_LINKED = 60
_COMMIT = re.compile(r"(commit [0-9a-f]{4,12})[0-9a-f]*")
# This matches the name of a folder that sorts records by their status.
_BY_STATUS = re.compile(r"_?(archived?|superseded|deprecated|obsolete|accepted|active|implemented)", re.IGNORECASE)


class RecordGraph:
    """The graph queries the `links` table.

    In its methods, a `row` is a row of `sources` joined to its row of `documents`. A record that is returned as a
    number is the id of its document.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def row(self, document: int) -> Any:
        return self._db.execute(f"{_ROWS} WHERE document = ?", [document]).fetchone()

    def named(self, project: str, name: str) -> Any:
        """Return the row of the source with this name, or None.

        A commit may be named by any unique prefix of its hash.
        """
        first = last = name
        if commit := _COMMIT.fullmatch(name):
            # "g" sorts after every hexadecimal digit, so this range has all the hashes with the prefix.
            first, last = commit[1], f"{commit[1]}g"
        sql = f"{_ROWS} WHERE project = ? AND name BETWEEN ? AND ? LIMIT 2"
        rows = self._db.execute(sql, [project, first, last]).fetchall()
        return rows[0] if len(rows) == 1 else None

    def targets(self, row: Any, role: str = "file") -> list[str]:
        """Return the targets of a source's links with one role, by default the files that it changed or names."""
        sql = "SELECT target FROM links WHERE source = ? AND role = ?"
        return [each[0] for each in self._db.execute(sql, [row["id"], role])]

    def linking(self, project: str, role: str, targets: Collection[str]) -> list[Any]:
        """Return the latest sources that have a link with this role to one of the targets. Commits come last."""
        sql = f"""{_ROWS} WHERE sources.id IN (
                      SELECT source FROM links WHERE target IN (SELECT value FROM json_each(?)) AND role = ?
                  ) AND +project = ? ORDER BY sources.kind = 'commit', sources.id DESC LIMIT {_MOST_LINKED}"""
        return self._db.execute(sql, [json.dumps(list(targets)), role, project]).fetchall()

    def cited_in(self, project: str, file: str) -> list[int]:
        """Return the records that a file of code cites."""
        code = self._db.execute(
            "SELECT id FROM sources WHERE project = ? AND name = ? AND kind = 'code'", [project, file]
        )
        return [record for (source,) in code.fetchall() for record in self._records_of(source)]

    def votes(self, commits: Iterable[tuple[Any, float]]) -> defaultdict[int, float]:
        """Give each record a score from the weighted commits that cite or changed it, keyed by its document's id.

        A commit that is linked to several records gives less to each.
        """
        votes: defaultdict[int, float] = defaultdict(float)
        for commit, weight in commits:
            for record in (records := self._records_of(commit["id"])):
                votes[record] += weight / math.sqrt(len(records))
        return votes

    def standing(self, row: Any) -> Standing:
        if row["kind"] == "commit":
            return self._standing_of_commit(row)
        return "superseded" if row["layer"] == RECORDS and self.successor(row) else cast(Standing, row["status"])

    def successor(self, row: Any) -> Any:
        """Return the record at the end of this one's chain of replacements, or None if it was not replaced."""
        chain = {row["id"]: row}
        while (row := self._replacement(row)) and row["id"] not in chain:
            chain[row["id"]] = row
        return [*chain.values()][-1] if len(chain) > 1 else None

    def date(self, row: Any) -> str:
        """Return a source's date. A document has the date of the last commit that changed it."""
        sql = """SELECT max(date) FROM links CROSS JOIN sources ON id = source
                 WHERE target = ? AND role = 'file' AND project = ? AND kind = 'commit'"""
        return str(row["date"] or self._db.execute(sql, [row["name"], row["project"]]).fetchone()[0] or "")

    def _replacement(self, row: Any) -> Any:
        """Return the record that directly replaced this one, whichever of the two says so."""
        # A numbered label is a series and a number, such as "adr 12". A citation that gives only the number is stored
        # with "#" in place of the series.
        name, *numbered = labels_of(row["name"])
        series, _, number = "".join(numbered).partition(" ")
        successor_labels = [label.replace("#", series) for label in self.targets(row, "replaced by")]
        candidates = [
            *self.linking(row["project"], "label", successor_labels),
            *self.linking(row["project"], "replaces", [name, *numbered, f"# {number}"]),
        ]
        folder = _numbered_within(row["name"])
        # A number identifies a record only within its folder, so a record elsewhere must be linked by file name.
        successors = (
            each
            for each in candidates
            if _numbered_within(each["name"]) == folder or self._are_linked_by_file_name(each, row)
        )
        return next((each for each in successors if each["id"] != row["id"]), None)

    def _are_linked_by_file_name(self, successor: Any, row: Any) -> bool:
        """Return whether either of two records names the other by its file, and not only by a number."""
        pairs = ((successor, "replaces", row), (row, "replaced by", successor))
        return any(
            label in self.targets(one, role)
            for one, role, other in pairs
            for label in self.targets(other, "label")
            if " " not in label
        )

    def _records_of(self, source: int) -> list[int]:
        return [each[0] for each in self._db.execute(_RECORDS_OF, [source])]

    def _standing_of_commit(self, row: Any) -> Standing:
        """Return a commit's standing, taking reverts into account.

        A reverted commit is `dropped`. So is its revert, whose message says why the change was dropped. A revert of a
        revert restores the change, so it has its usual standing, and the first revert becomes `superseded`.
        """
        revert_depth = self._reverts_in_a_row(row)
        if self._is_undone(row):
            return "superseded" if revert_depth % 2 else "dropped"
        return "dropped" if revert_depth % 2 else cast(Standing, row["status"])

    def _reverts_in_a_row(self, row: Any) -> int:
        """Count 1 for a revert, 2 for a revert of a revert, and so on."""
        # As in `named`, the range up to "g" has all the hashes that start with the prefix.
        sql = f"{_ROWS} WHERE project = ? AND name BETWEEN ?2 AND ?2 || 'g' AND sources.id < ?3"
        name_prefixes = [f"commit {prefix}" for prefix in self.targets(row, "reverts")]
        reverted = [
            each for prefix in name_prefixes for each in self._db.execute(sql, [row["project"], prefix, row["id"]])
        ]
        return bool(name_prefixes) + max(map(self._reverts_in_a_row, reverted), default=0)

    def _is_undone(self, row: Any) -> bool:
        """Return whether a later commit reverts this one, and has not itself been reverted."""
        later = (
            each for role in ("reverts", "undoes") for each in self.linking(row["project"], role, [row["version"][:7]])
        )
        return any(each["id"] > row["id"] and not self._is_undone(each) for each in later)


def _numbered_within(path: str) -> PurePosixPath:
    """Return the folder within which a record's number is unique. A subfolder that only sorts by status is skipped."""
    folder = place_of(path).parent
    return folder.parent if _BY_STATUS.fullmatch(folder.name) else folder
