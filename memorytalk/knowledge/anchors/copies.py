"""Choose the copy of a project's repository that anchors are compared with.

An anchor is a file or folder that a card depends on. A copy gives the version of each file at one commit. It is either
a git clone on the server, read at its default branch, or a report: the file versions that a user's own machine (a
laptop) has sent from a clone that the server cannot read. The copy whose default branch is newest is chosen.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace

from pydantic import TypeAdapter

from memorytalk.base.default_branch import DefaultBranch, newest
from memorytalk.base.sql import Database
from memorytalk.base.values.sources import Tip
from memorytalk.base.working_copy import ABSENT, Copy, ReportedCopy, WorkingCopy
from memorytalk.errors import Conflict
from memorytalk.works.projects import Projects
from memorytalk.works.tables import reported_copies

_REPORT = TypeAdapter(ReportedCopy)


class Copies:
    def __init__(self, db: Database, projects: Projects) -> None:
        self._db, self._projects = db, projects

    def of(self, project: str) -> Copy | None:
        """Return the project's default branch, from the server's clones unless a laptop has reported a newer one."""
        report = self._newest_report(project)
        return self._server_copy(project, report.tip if report else None) or report

    def for_writer_without_clone(self, project: str) -> Copy | None:
        """Return the copy to record anchors from, when the person or agent who writes a card has no clone.

        It is the default branch, without any uncommitted edits that a teammate's laptop has reported.
        """
        if server_copy := self._server_copy(project, reported_tip=None):
            return server_copy
        if (report := self._newest_report(project)) is None:
            return None
        # Anchors are recorded from `edited`, the versions in the working folder. In this report those are a teammate's,
        # so replace them with the committed versions, as if the folder had no changes.
        committed = {file: [version] for file, version in report.versions.items() if version != ABSENT}
        return replace(report, edited=committed)

    def reported(self, clone: str) -> ReportedCopy | None:
        row = self._db.row(reported_copies.select().filter_by(clone=clone))
        return _REPORT.validate_python(row.report) if row else None

    def save_report(self, project: str, clone: str, report: ReportedCopy) -> None:
        """Store a laptop's report of its clone, replacing the previous one."""
        with self._db.write():
            self._db.execute(reported_copies.delete().filter_by(clone=clone))
            self._db.insert(reported_copies, clone=clone, project=project, report=asdict(report))

    def _server_copy(self, project: str, reported_tip: Tip | None) -> WorkingCopy | None:
        """Return the server's newest clone, or None if it has none or all are behind the commit `reported_tip`."""
        # A git command that fails, as in a damaged clone, raises `Conflict`. The caller then falls back on a report.
        with suppress(Conflict):
            if branch := newest(self._server_branches(project), reported_tip):
                return WorkingCopy.open(branch.git.folder, commit=branch.commit)
        return None

    def _newest_report(self, project: str) -> ReportedCopy | None:
        rows = self._db.rows(reported_copies.select().filter_by(project=project).order_by(reported_copies.c.clone))
        reports = [_REPORT.validate_python(row.report) for row in rows]

        def progress(report: ReportedCopy) -> tuple[bool, int, int]:
            """Rank a report: first by not being behind another, then by its commit's date, then by its file count."""
            is_behind = any(other.tip and other.tip.comes_after(report.commit or "") for other in reports)
            date = report.tip.date if report.tip else -1
            return not is_behind, date, len(report.versions)

        return max(reports, key=progress, default=None)

    def _server_branches(self, project: str) -> Iterator[DefaultBranch]:
        for folder in self._projects.clones_of(project):
            with suppress(Conflict):
                yield DefaultBranch(folder)
