"""Routes that check, merge and publish a work's changes, and that manage where a person's notifications go.

A work is one task, which may have a git worktree and branch of its own. Its children are its subtasks.
"""

from pydantic import Field

from memorytalk.app.delivery.children import ChildMerges
from memorytalk.app.delivery.conflicts import Conflicts
from memorytalk.app.delivery.merges import WorkDelivery
from memorytalk.app.delivery.pull_requests import PullRequests
from memorytalk.app.notifications.endpoints import Endpoints
from memorytalk.base.values.delivery import ChildMerge, HandedBack, Progress, Published, Run
from memorytalk.base.values.notifications import Endpoint, NotifyEvent
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.http.works import WorkId
from memorytalk.server.parts import Part
from memorytalk.worklets.worktrees.checks import Checker
from memorytalk.worklets.worktrees.setup import WorktreeSetup

routes = router("/api", "works")


class Publication(Input):
    insist: bool = Field(
        default=False,
        description="Push changes that look unsafe, such as one that adds a secret. An agent may not do this",
    )


class ChildrenMerge(Input):
    insist: bool = Field(
        default=False, description="Merge changes that look unsafe or fail the check. An agent may not do this"
    )


class NewEndpoint(Input):
    url: str = Field(max_length=2000, description="An Apprise URL, or a webhook's address")
    on: list[NotifyEvent] = Field(default=["blocked", "finished", "disputed", "review", "check"], min_length=1)


@routes.get("/works/{work_id}/progress")
def read_progress(work: WorkId, delivery: Part[WorkDelivery]) -> Reply[Progress]:
    """Return a work's latest set-up and check, with their output so far, and its pull request."""
    return ok(delivery.progress(work))


@routes.post("/works/{work_id}/setup")
def set_up(work: WorkId, setup: Part[WorktreeSetup], by: By) -> Reply[Run | None]:
    """Run the project's set-up command in a work's worktree again.

    If it passes, an agent that was waiting for it starts.
    """
    return ok(setup.run(work, by=by))


@routes.post("/works/{work_id}/check")
def check(work: WorkId, checker: Part[Checker], by: By) -> Reply[Run]:
    """Run the project's check in a work's worktree.

    The reply comes when the check has ended, whether or not it passed.
    """
    return ok(checker.run(work, by=by))


@routes.post("/works/{work_id}/resolve")
def resolve(work: WorkId, conflicts: Part[Conflicts], by: By) -> Reply[HandedBack]:
    """Ask a work's agent to resolve its merge conflict.

    If necessary, the work is reopened and the agent is resumed.
    """
    return ok(conflicts.hand_back(work, by=by))


@routes.post("/works/{work_id}/merge-children")
def merge_children(
    work: WorkId, child_merges: Part[ChildMerges], by: By, body: ChildrenMerge | None = None
) -> Reply[list[ChildMerge]]:
    """Merge a work's finished children, in dependency order.

    It stops at the first child that fails, whose `result` is `failed`.
    """
    return ok(child_merges.merge(work, insist=bool(body and body.insist), by=by))


@routes.delete("/works/{work_id}/merge-children")
def cancel_merging_children(work: WorkId, child_merges: Part[ChildMerges], by: By) -> Reply[bool]:
    """Stop merging a work's children.

    The children that are already merged stay merged. The reply is false if no child was being merged.
    """
    return ok(child_merges.cancel(work, by=by))


@routes.post("/works/{work_id}/push")
def push(work: WorkId, body: Publication, pull_requests: Part[PullRequests], by: By) -> Reply[Published]:
    """Push a work's branch to its remote."""
    return ok(pull_requests.push(work, insist=body.insist, by=by))


@routes.post("/works/{work_id}/pr")
def open_pull_request(work: WorkId, body: Publication, pull_requests: Part[PullRequests], by: By) -> Reply[Published]:
    """Push a work's branch, and open or update its pull request."""
    return ok(pull_requests.open(work, insist=body.insist, by=by))


@routes.get("/notify")
def list_endpoints(endpoints: Part[Endpoints], by: By) -> Reply[list[Endpoint]]:
    """List the endpoints to which the caller's notifications are sent."""
    return ok(endpoints.of(by))


@routes.post("/notify", status_code=201)
def add_endpoint(body: NewEndpoint, endpoints: Part[Endpoints], by: By) -> Reply[Endpoint]:
    """Add an endpoint for the caller's notifications."""
    return ok(endpoints.add(body.url, body.on, by=by))


@routes.post("/notify/{endpoint}/test")
def try_endpoint(endpoint: str, endpoints: Part[Endpoints], by: By) -> Reply[Endpoint]:
    """Send a test notification to an endpoint."""
    return ok(endpoints.test(endpoint, by=by))


@routes.delete("/notify/{endpoint}")
def remove_endpoint(endpoint: str, endpoints: Part[Endpoints], by: By) -> Reply[None]:
    """Remove a notification endpoint."""
    endpoints.remove(endpoint, by=by)
    return ok(None)
