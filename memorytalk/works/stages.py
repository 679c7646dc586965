"""Derive a work's stage, which sums up its code change, from the last known state of git, checks and the forge.

A work is one of the team's tasks. The forge is a service such as GitHub. A run is one execution of a project's setup
command or check command, and a change has landed once it is in its base branch.
"""

from typing import Any

import sqlalchemy as sa

from memorytalk.base.values.works import Stage
from memorytalk.works.tables import clones, projects, pull_requests, runs, worklets, works, worktrees

_later = runs.alias()
# This selects the projects of a run's work: those of the work's worklets, and that of its worktree.
_PROJECTS_OF_RUN = projects.c.name.in_(
    sa.select(worklets.c.project).where(worklets.c.work == runs.c.work).correlate(runs)
) | projects.c.name.in_(
    sa.select(clones.c.project)
    .where(clones.c.directory == worktrees.c.repository, worktrees.c.work == runs.c.work)
    .correlate(runs)
)
# A check's result is ignored once the project's check command has changed or been removed. A setup run's result is
# ignored once there is a later one.
_IS_RELEVANT = sa.case(
    (
        runs.c.kind == "setup",
        ~sa.exists()
        .where(_later.c.work == runs.c.work, _later.c.kind == "setup", _later.c.id > runs.c.id)
        .correlate(runs),
    ),
    else_=sa.exists().where(projects.c.check == runs.c.command, _PROJECTS_OF_RUN).correlate(runs),
)
_LATEST = sa.select(runs).where(runs.c.work == works.c.id, _IS_RELEVANT).order_by(runs.c.id.desc()).limit(1)
# The verdict is the latest run that failed, or that clears an earlier failure. Only a check that passed or was
# overridden clears a failure: a setup run does not, and neither does a check that has not run to its end.
_VERDICT = _LATEST.where(
    (runs.c.status == "failed") | (runs.c.kind != "setup") & runs.c.status.in_(["passed", "overridden"])
)

# Select these beside a work's own columns, and pass the row to `change_fields`.
CHANGE_COLUMNS = [
    sa.select(worktrees.c.changes).where(worktrees.c.work == works.c.id).label("changes"),
    _LATEST.with_only_columns(runs.c.status).label("run"),
    _VERDICT.with_only_columns(sa.case((runs.c.status == "failed", runs.c.kind))).label("failed_run"),
    sa.select(pull_requests.c.state).where(pull_requests.c.work == works.c.id).label("pull_request"),
]


def change_fields(row: Any) -> dict[str, Any]:
    """Return the fields of a `Work` that describe its code change, from a row that has `CHANGE_COLUMNS`."""
    # A reverted change is no longer in its base. Only `stage` tells it apart from one that never landed.
    changes = "unlanded" if row.changes == "reverted" else row.changes
    return {"stage": _stage(row), "changes": changes, "run": row.run, "pull_request": row.pull_request}


def _stage(row: Any) -> Stage | None:
    if row.changes == "landed":
        return "landed"
    if row.changes == "reverted":
        return "reverted"
    if row.failed_run:
        return "setup_failed" if row.failed_run == "setup" else "check_failed"
    if row.pull_request == "failing":
        return "pull_request_failing"
    return "unlanded" if row.changes == "unlanded" else None
