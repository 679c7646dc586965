from memorytalk.base.values.attention import Attention
from memorytalk.base.values.report import Report
from memorytalk.base.values.works import OpenWorklet
from memorytalk.server.http.common import Bench, By, Reply, ok, router

routes = router("/api", "attention")


@routes.get("/attention")
def read_attention(bench: Bench, by: By) -> Reply[Attention]:
    """What needs the caller: blocked agents, unread news, memories to review, and cards in doubt."""
    return ok(bench.attention.needed_from(by))


@routes.get("/worklets")
def list_open_worklets(bench: Bench) -> Reply[list[OpenWorklet]]:
    """The worklets of every running work, oldest first."""
    return ok(bench.worklets.everywhere())


@routes.get("/report")
def read_report(bench: Bench, by: By, since: str = "7d") -> Reply[Report]:
    """`since` is a length of time, such as `24h`, `7d` or `2w`, or a date."""
    return ok(bench.reports.report(since, by=by))
