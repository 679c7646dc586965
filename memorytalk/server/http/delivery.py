from pydantic import Field

from memorytalk.base.values.delivery import ChildMerge, HandedBack, Progress, Published, Run
from memorytalk.base.values.notifications import Endpoint, NotifyEvent
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router
from memorytalk.server.http.works import WorkId

routes = router("/api", "works")


class Publication(Input):
    insist: bool = Field(default=False, description="Push what was refused as `unsafe`. For people only")


class ChildrenMerge(Input):
    insist: bool = Field(default=False, description="Merge every child that is refused as `unsafe`. For people only")


class NewEndpoint(Input):
    url: str = Field(max_length=2000, description="An Apprise URL, or a webhook's address")
    on: list[NotifyEvent] = Field(default=["blocked", "finished", "disputed", "review", "check"], min_length=1)


@routes.get("/works/{work_id}/progress")
def read_progress(work: WorkId, bench: Bench) -> Reply[Progress]:
    """Its latest set-up and check, with their output so far, and its pull request."""
    return ok(bench.delivery.progress(work))


@routes.post("/works/{work_id}/setup")
def set_up(work: WorkId, bench: Bench, by: By) -> Reply[Run | None]:
    """Run its worktree's set-up again. If that passes, a queued agent starts."""
    return ok(bench.worktree_setup.run(work, by=by))


@routes.post("/works/{work_id}/check")
def check(work: WorkId, bench: Bench, by: By) -> Reply[Run]:
    """Answers when the project's check has ended, whether or not it passed."""
    return ok(bench.checker.run(work, by=by))


@routes.post("/works/{work_id}/resolve")
def resolve(work: WorkId, bench: Bench, by: By) -> Reply[HandedBack]:
    """Hand its merge conflict to its agent. The work is reopened, and the agent resumed, if need be."""
    return ok(bench.conflicts.hand_back(work, by=by))


@routes.post("/works/{work_id}/merge-children")
def merge_children(work: WorkId, bench: Bench, by: By, body: ChildrenMerge | None = None) -> Reply[list[ChildMerge]]:
    """Land its finished children in dependency order. It stops at one that fails, whose `result` is `failed`."""
    return ok(bench.child_merges.merge(work, insist=bool(body and body.insist), by=by))


@routes.delete("/works/{work_id}/merge-children")
def cancel_merging_children(work: WorkId, bench: Bench, by: By) -> Reply[bool]:
    """Stop merging its children. Those that have landed stay. False if none was being merged."""
    return ok(bench.child_merges.cancel(work, by=by))


@routes.post("/works/{work_id}/push")
def push(work: WorkId, body: Publication, bench: Bench, by: By) -> Reply[Published]:
    return ok(bench.pull_requests.push(work, insist=body.insist, by=by))


@routes.post("/works/{work_id}/pr")
def open_pull_request(work: WorkId, body: Publication, bench: Bench, by: By) -> Reply[Published]:
    """Push, and open or update its pull request."""
    return ok(bench.pull_requests.open(work, insist=body.insist, by=by))


@routes.get("/notify")
def list_endpoints(bench: Bench, by: By) -> Reply[list[Endpoint]]:
    return ok(bench.endpoints.of(by))


@routes.post("/notify", status_code=201)
def add_endpoint(body: NewEndpoint, bench: Bench, by: By) -> Reply[Endpoint]:
    return ok(bench.endpoints.add(body.url, body.on, by=by))


@routes.post("/notify/{endpoint}/test")
def try_endpoint(endpoint: str, bench: Bench, by: By) -> Reply[Endpoint]:
    return ok(bench.endpoints.test(endpoint, by=by))


@routes.delete("/notify/{endpoint}")
def remove_endpoint(endpoint: str, bench: Bench, by: By) -> Reply[None]:
    bench.endpoints.remove(endpoint, by=by)
    return ok(None)
