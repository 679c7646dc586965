from memorytalk.api.common import Bench, Reply, ok, router
from memorytalk.models.report import Report
from memorytalk.workbench.report import report

routes = router("/api", "report")


@routes.get("/report")
def read_report(bench: Bench, since: str = "7d") -> Reply[Report]:
    """`since` is a length of time, such as `24h`, `7d` or `2w`, or a date."""
    return ok(report(bench, since))
