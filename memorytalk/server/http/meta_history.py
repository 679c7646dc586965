"""Routes that show and undo the history of the metas, and commit the edits that were made by hand in their folder.

The metas are the team's knowledge, stored as Markdown in a git repository. An object is one entry in them, such as a
card or an issue, and its layer is its type.
"""

from memorytalk.base import limits
from memorytalk.base.values.metas import (
    CheckReport,
    CurrentPath,
    Diff,
    HandCommit,
    HandEdit,
    MetasConfig,
    RecentPage,
    Revision,
)
from memorytalk.knowledge.metas import hand_edits, history
from memorytalk.knowledge.metas.check import check
from memorytalk.knowledge.metas.revert import revert
from memorytalk.knowledge.metas.store import Metas
from memorytalk.server.http.common import By, Limit, Reply, ok, router
from memorytalk.server.http.meta_requests import OBJECT_PATH, Reasoned
from memorytalk.server.parts import Part
from memorytalk.works.tree import Works

routes = router("/api/metas", "metas")


class RevertRequest(Reasoned):
    rev: str


@routes.get("/config")
def read_config(metas: Part[Metas]) -> Reply[MetasConfig]:
    """Return the configuration of the metas repository, and its history."""
    return ok(history.config(metas))


@routes.get("/recent")
def list_recent(
    works: Part[Works],
    metas: Part[Metas],
    layer: str | None = None,
    path: str = "",
    limit: Limit = 20,
    before: str | None = None,
    work: str | None = None,
    author: str | None = None,
) -> Reply[RecentPage]:
    """List the objects that changed most recently.

    `work` and `author` filter by each object's latest change.
    """
    work = work and works.get(work).id
    return ok(history.recent(metas, layer=layer, path=path, limit=limit, before=before, work=work, author=author))


@routes.get("/location")
def locate_meta(layer: str, path: str, metas: Part[Metas], rev: str | None = None) -> Reply[CurrentPath]:
    """Return the current path of an object that may have been moved.

    Several objects may have had `path` over time. `rev` selects the one that had it at that revision.
    """
    return ok(history.locate(metas, metas.address(layer, path), rev=rev))


@routes.get("/status")
def list_hand_edits(metas: Part[Metas], by: By) -> Reply[list[HandEdit]]:
    """List the uncommitted edits that were made directly in the metas folder."""
    return ok(hand_edits.status(metas, by=by))


@routes.post("/commit")
def commit_hand_edits(metas: Part[Metas], by: By, body: Reasoned | None = None) -> Reply[HandCommit]:
    """Commit the edits that were made directly in the metas folder.

    Invalid edits are named in the reply, and left as they are.
    """
    body = body or Reasoned()
    return ok(hand_edits.commit(metas, reason=body.reason or "", insist=body.insist, by=by))


@routes.get("/check")
def check_metas(metas: Part[Metas]) -> Reply[CheckReport]:
    """Check the metas repository, and list its problems."""
    return ok(check(metas))


@routes.get("/diff")
def diff_commit(metas: Part[Metas], rev: str | None = None) -> Reply[Diff]:
    """Show what a revision changed.

    Without `rev`, show the uncommitted edits in the metas folder.
    """
    return ok(history.diff_of_commit(metas, rev) if rev else hand_edits.uncommitted_diff(metas))


@routes.post("/revert", status_code=201)
def revert_commit(body: RevertRequest, metas: Part[Metas], by: By) -> Reply[list[Revision]]:
    """Undo a revision with a new commit."""
    return ok(revert(metas, body.rev, reason=body.reason or "", insist=body.insist, by=by))


@routes.get(f"/diff{OBJECT_PATH}")
def diff_meta(
    layer: str, path: str, metas: Part[Metas], since: str | None = None, until: str | None = None
) -> Reply[Diff]:
    """Show how an object changed between two revisions.

    By default, show its latest change.
    """
    return ok(history.diff_of_object(metas, metas.address(layer, path), since=since, until=until))


@routes.get(f"/history{OBJECT_PATH}")
def read_history(
    layer: str, path: str, metas: Part[Metas], limit: Limit = limits.PAGE, before: str | None = None
) -> Reply[list[Revision]]:
    """List an object's revisions, newest first.

    The history follows moves, and continues past a deletion. `before` is the last `sha` of the previous page.
    """
    return ok(history.history(metas, metas.address(layer, path), limit=limit, before=before))
