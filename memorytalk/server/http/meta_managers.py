"""Routes that show and set the manager of a folder or an object in the metas.

A work is a task that the team runs, and its inbox is its queue of incoming messages. The manager of a folder or an
object is the work whose inbox is notified when it changes.
"""

from memorytalk.app.works.inboxes import Inboxes
from memorytalk.base.values.metas import (
    Manager,
)
from memorytalk.base.values.works import Acknowledged, Managed
from memorytalk.knowledge.metas import managers
from memorytalk.knowledge.metas.store import Metas
from memorytalk.server.http.common import By, Limit, Number, Reply, ok, router
from memorytalk.server.http.meta_requests import Reasoned
from memorytalk.server.http.works import Acknowledgement
from memorytalk.server.parts import Part

routes = router("/api/metas", "metas")


class ManagerRequest(Reasoned):
    path: str = ""
    work: str | None = None


@routes.get("/manager")
def read_manager(metas: Part[Metas], path: str = "") -> Reply[Manager]:
    """Return the manager of a folder or an object, which is the work that is notified when it changes."""
    return ok(managers.manager_of(metas, path))


@routes.put("/manager")
def set_manager(body: ManagerRequest, inboxes: Part[Inboxes], by: By, path: str = "") -> Reply[Manager]:
    """Make a work the manager of a folder or an object.

    The work's inbox is then notified of each change there. A null `work` removes the manager.
    """
    path, reason = body.path or path, body.reason or ""
    return ok(inboxes.set_meta_manager(path, body.work, reason=reason, insist=body.insist, by=by))


@routes.get("/managed")
def list_managed(
    inboxes: Part[Inboxes], work: str | None = None, limit: Limit = 100, before: Number = None
) -> Reply[Managed]:
    """List the folders that have a manager, and the unread changes of which no work was notified."""
    return ok(inboxes.managed(work, limit=limit, before=before))


# Despite its path, this route concerns the unmanaged changes, which `GET /managed` lists beside the folders.
@routes.post("/managed/ack")
def acknowledge_unmanaged(inboxes: Part[Inboxes], body: Acknowledgement | None = None) -> Reply[Acknowledged]:
    """Mark as read the changes of which no work was notified."""
    return ok(Acknowledged(count=inboxes.acknowledge(work=None, ids=body.ids if body else None)))
