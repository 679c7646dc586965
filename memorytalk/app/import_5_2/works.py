"""Import the works of a memorytalk 5.2 home, with their columns and inboxes. Existing works are not overwritten.

A work is one task in a tree of tasks. Its columns group its terminals on the page, and its manager is the work whose
inbox gets news about it.
"""

import re
from collections.abc import Mapping

import sqlalchemy as sa

from memorytalk.app.import_5_2.old_home import OldHome, Row, text_of
from memorytalk.app.import_5_2.tally import ImportTally
from memorytalk.app.import_5_2.users import UserNames
from memorytalk.base import limits
from memorytalk.base.clock import timestamp
from memorytalk.base.sql import Database
from memorytalk.knowledge.metas.paths import MANAGER_FILE, join
from memorytalk.works.cursors import Cursor
from memorytalk.works.tables import columns, inbox, works
from memorytalk.works.tree import Works

# A work's id is used in the names of tmux sessions, folders and branches, so only safe characters are accepted.
_WORK_ID = re.compile(r"work_[0-9A-Za-z]{1,40}")


class WorkImporter:
    def __init__(self, old: OldHome, db: Database, tree: Works, names: UserNames, tally: ImportTally) -> None:
        self._old, self._db, self._tree, self._names, self._tally = old, db, tree, names, tally
        self._depths: dict[str, int] = {}

    def run(self, renamed_commits: Mapping[str, str]) -> None:
        # Managers are set last, in the same transaction, since a manager may be newer than the works under it.
        with self._tree.changing() as first_revision:
            managers = {}
            for revision, row in enumerate(self._old.rows("SELECT * FROM works ORDER BY rowid"), first_revision):
                if not _WORK_ID.fullmatch(text_of(row["id"])):
                    self._tally.report_skipped(f"work {row['id']}", "Its id is not one that 5.2 makes.")
                    continue
                if self._add_work(row, revision) and row["manager"]:
                    managers[row["id"]] = text_of(row["manager"])
                self._add_columns(row)
            for work, manager in managers.items():
                self._set_manager(work, manager)
        self._import_inboxes(renamed_commits)

    def _add_work(self, row: Row, revision: int) -> bool:
        work, parent = row["id"], row["parent"]
        goal = text_of(row["goal"])
        status = "archived" if row["status"] == "archived" else "running"
        # A parent that is missing has no depth, and counts as too deep.
        fits_under_parent = self._depths.get(parent, limits.WORK_DEPTH) < limits.WORK_DEPTH
        self._depths[work] = self._depths[parent] + 1 if fits_under_parent else 1
        if existing := self._db.row(sa.select(works.c.goal, works.c.status).filter_by(id=work)):
            if tuple(existing) != (goal, status):
                self._tally.report_skipped(f"work {work}", "Its goal or status is different here, and stays so.")
            return False
        if parent and not fits_under_parent:
            self._tally.report_skipped(
                f"work {work}", f"It is a root here: its parent {parent} is missing or too deep."
            )
        created_at = text_of(row["created_at"]) or timestamp()
        insert = works.insert().values(
            id=work,
            number=revision,
            revision=revision,
            goal=goal,
            parent=parent if fits_under_parent else None,
            status=status,
            reason="",
            created_by=self._names(row["created_by"]),
            created_at=created_at,
            archived_at=(text_of(row["archived_at"]) or created_at) if status == "archived" else None,
            columns_made=0,
            worklets_made=(row["next_worklet"] or 1) - 1,
        )
        self._tally.imported["works"] += self._db.execute(insert)
        return True

    def _add_columns(self, row: Row) -> None:
        """Append the work's columns whose numbers are not yet used here."""
        work = row["id"]
        highest_number = self._db.value(sa.select(works.c.columns_made).filter_by(id=work))
        query = "SELECT * FROM work_columns WHERE work_id = ? AND number > ? ORDER BY position"
        new_columns = list(self._old.rows(query, work, highest_number))
        if not new_columns and not highest_number:
            new_columns = [{"number": 1, "alias": "", "collapsed": False}]  # Every work has at least one column.
        if not new_columns:
            return
        existing_count = self._db.value(sa.select(sa.func.count()).where(columns.c.work == work))
        for position, column in enumerate(new_columns, existing_count):
            values = {"alias": text_of(column["alias"]), "collapsed": bool(column["collapsed"]), "position": position}
            self._db.insert(columns, work=work, id=f"c{column['number']}", **values)
        highest_number = max((row["next_column"] or 1) - 1, *(column["number"] for column in new_columns))
        self._db.execute(works.update().filter_by(id=work).values(columns_made=highest_number))
        self._tally.imported["columns"] += len(new_columns)

    def _set_manager(self, work: str, manager: str) -> None:
        next_manager = manager if self._tree.status_of(manager) else None
        if next_manager is None:
            self._tally.report_skipped(
                f"work {work}", f"Its manager {manager} does not exist, so it reports to its parent."
            )
            return
        # Follow the chain of managers upwards. If it comes back to this work, it is a cycle.
        while next_manager not in (None, work):
            next_manager = self._tree.manager(next_manager)
        if next_manager:
            self._tally.report_skipped(
                f"work {work}", f"Its manager {manager} would make a cycle, so it reports to its parent."
            )
        else:
            self._db.execute(works.update().filter_by(id=work).values(manager=manager))

    def _import_inboxes(self, renamed_commits: Mapping[str, str]) -> None:
        cursor = Cursor(self._db, self._old.log_name("inbox"))
        last_imported_seq = int(cursor.position() or 0)
        for batch in self._old.batches("SELECT * FROM inbox WHERE seq > ? ORDER BY seq", last_imported_seq):
            with self._db.write() as connection:
                connection.execute(inbox.insert(), [self._item(row, renamed_commits) for row in batch])
                cursor.move(batch[-1]["seq"])
            self._tally.imported["inbox_items"] += len(batch)

    def _item(self, row: Row, renamed_commits: Mapping[str, str]) -> Row:
        """Build an inbox item's row, marked as read. 5.2 has no such mark, and old news must not wake an agent."""
        item = {name: text_of(row[name]) for name in ("ts", "layer", "path", "subject", "routed_by")}
        # For news of a commit, 5.2 has the managed folder in `routed_by`, where we have that folder's manager file.
        if row["sha"]:
            item["routed_by"] = join(item["routed_by"], MANAGER_FILE) if row["work_id"] else "none"
        work = row["work_id"] if row["work_id"] in self._depths else None
        sha = renamed_commits.get(row["sha"], text_of(row["sha"]))
        return {**item, "work": work, "sha": sha or None, "by": self._names(row["by"]), "read": True}
