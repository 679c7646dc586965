"""The clones against which a project's anchors are watched: the server's own, or else those that laptops report."""

from dataclasses import asdict

from memorytalk.base.sql import Database
from memorytalk.base.working_copy import Copy, ReportedCopy, WorkingCopy
from memorytalk.works.projects import Projects
from memorytalk.works.tables import reported_copies


class Copies:
    def __init__(self, db: Database, projects: Projects) -> None:
        self._db, self._projects = db, projects

    def of(self, project: str) -> dict[str, Copy]:
        folders = self._projects.clones().get(project, [])
        own: dict[str, Copy] = {folder: copy for folder in folders if (copy := WorkingCopy.open(folder))}
        return own or {
            row.clone: ReportedCopy(**row.report)
            for row in self._db.rows(reported_copies.select().filter_by(project=project))
        }

    def reported(self, clone: str) -> ReportedCopy | None:
        row = self._db.row(reported_copies.select().filter_by(clone=clone))
        return ReportedCopy(**row.report) if row else None

    def take(self, project: str, clone: str, report: ReportedCopy) -> None:
        with self._db.write():
            self._db.execute(reported_copies.delete().filter_by(clone=clone))
            self._db.execute(reported_copies.insert().values(clone=clone, project=project, report=asdict(report)))
