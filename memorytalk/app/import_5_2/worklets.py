"""Import the worklets of a memorytalk 5.2 home.

A worklet is an agent, a shell or a web page that is open in a work (task). Each is stored as ended, because its program
belongs to 5.2's tmux. An ended worklet can be started again.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from memorytalk.app.import_5_2.attributes import read_attributes
from memorytalk.app.import_5_2.old_home import OldHome, Row, text_of
from memorytalk.app.import_5_2.tally import ImportTally
from memorytalk.app.import_5_2.users import UserNames
from memorytalk.base.clock import timestamp
from memorytalk.base.ids import worklet_id
from memorytalk.base.sql import Database
from memorytalk.errors import BadUri
from memorytalk.worklets.uris import Uri
from memorytalk.works.columns import Columns
from memorytalk.works.projects import Projects
from memorytalk.works.tables import worklets, works

# 5.2 deletes a closed worklet's row but not its spans, so this query reads both.
_ALL_WORKLETS = """
    WITH begun AS (
        SELECT worklet_id, work_id, user_id, attributes, min(start_time_unix_nano) AS began_ns,
               (SELECT max(end_time_unix_nano) FROM spans later WHERE later.worklet_id = spans.worklet_id) AS ended_ns
        FROM spans WHERE name = 'worklet' GROUP BY worklet_id
    ), known AS (SELECT id, work_id FROM worklets UNION SELECT worklet_id, work_id FROM begun)
    SELECT known.*, uri, cwd, created_at, last_attached, column_number, collapsed,
           user_id, attributes, began_ns, ended_ns
    FROM known LEFT JOIN worklets USING (id) LEFT JOIN begun ON begun.worklet_id = known.id
    ORDER BY known.work_id, position
"""
# If a different worklet here already has an imported worklet's number, the number is raised in steps of this size.
_RENUMBERING_STEP = 1000


@dataclass(frozen=True, slots=True)
class ImportedWorklet:
    """These are the details of an imported worklet that the import of the trace needs."""

    id: str
    user: str
    project: str | None
    is_shell: bool


class WorkletImporter:
    def __init__(
        self, db: Database, columns: Columns, projects: Projects, names: UserNames, tally: ImportTally
    ) -> None:
        self._db, self._columns, self._names, self._tally = db, columns, names, tally
        self._project_at = cache(lambda cwd: projects.at(Path(cwd)) if os.access(f"{cwd}/.", os.R_OK) else None)

    def run(self, old: OldHome) -> dict[str, ImportedWorklet]:
        """Import the new worklets. Return them together with those imported earlier, keyed by their ids in 5.2."""
        imported: dict[str, ImportedWorklet] = {}
        for batch in old.batches(_ALL_WORKLETS):
            with self._db.write():
                imported |= {row["id"]: worklet for row in batch if (worklet := self._import_worklet(row))}
        return imported

    def _import_worklet(self, row: Row) -> ImportedWorklet | None:
        work = self._db.row(works.select().filter_by(id=text_of(row["work_id"])))
        digits = text_of(row["id"]).removeprefix(f"{row['work_id']}-w")
        if work is None or not digits.isdecimal():
            self._tally.report_skipped(f"worklet {row['id']}", "Its work is missing.")
            return None
        try:
            uri = Uri.parse(text_of(row["uri"] or read_attributes(row["attributes"]).get("memorytalk.worklet.uri")))
        except BadUri as error:
            self._tally.report_skipped(f"worklet {row['id']}", error.message)
            return None
        created_at = timestamp(row["began_ns"] // 10**9) if row["began_ns"] else text_of(row["created_at"])
        # Since an earlier import, both 5.2 and this server may have given this number to a worklet. If so, step on to a
        # number that is free or already has this worklet, so that every import picks the same one.
        number = int(digits)
        time_and_scheme = (created_at, uri.scheme)
        while (stored := self._find(work.id, number)) and (stored.created_at, stored.scheme) != time_and_scheme:
            number += _RENUMBERING_STEP
        if stored is None:
            user = self._names(row["user_id"]) or work.created_by
            values = {"id": worklet_id(work.id, number), "work": work.id, "created_by": user, "created_at": created_at}
            stored = self._db.row(worklets.insert().values(**values, **self._details(row, uri)).returning(worklets))
            self._db.execute(works.update().filter_by(id=work.id).values(worklets_made=max(work.worklets_made, number)))
            self._tally.imported["worklets"] += 1
        return ImportedWorklet(stored.id, stored.created_by, stored.project, is_shell=stored.scheme == "bash")

    def _find(self, work: str, number: int) -> Any:
        return self._db.row(worklets.select().filter_by(id=worklet_id(work, number)))

    def _details(self, row: Row, uri: Uri) -> Row:
        work = row["work_id"]
        cwd = text_of(row["cwd"]) or None
        is_closed = row["uri"] is None  # 5.2 has deleted the worklet's row, and only its span remains.
        columns = [column.id for column in self._columns.all(work)]
        column = wanted if (wanted := f"c{row['column_number']}") in columns else columns[0]
        ended_at = timestamp(row["ended_ns"] // 10**9) if is_closed and row["ended_ns"] else timestamp()
        return {
            "uri": uri.text,
            "scheme": uri.scheme,
            "cwd": cwd,
            "url": uri.text if uri.scheme in ("http", "https") else None,
            "project": self._project_at(cwd) if cwd else None,
            "column": column,
            "position": len(self._columns.worklets_in(work, column)),
            "collapsed": bool(row["collapsed"]),
            "last_attached": text_of(row["last_attached"]) or ended_at,
            "ended_at": ended_at,
            "closed_at": ended_at if is_closed else None,
        }
