"""Routes that give an overview of all works: what needs a person, what is running, and what has happened.

A work is one task, and a worklet is an agent, a shell or a web page that is open in it.
"""

from memorytalk.app.reports.attention import AttentionList
from memorytalk.app.reports.period import Reports
from memorytalk.base.values.attention import Attention
from memorytalk.base.values.report import Report
from memorytalk.base.values.works import OpenWorklet
from memorytalk.server.http.common import By, Reply, ok, router
from memorytalk.server.parts import Part
from memorytalk.worklets.lifecycle import Worklets

routes = router("/api", "attention")


@routes.get("/attention")
def read_attention(attention: Part[AttentionList], by: By) -> Reply[Attention]:
    """List what needs the caller's attention.

    This includes blocked agents, failing and unmerged works, unseen news, items to review, and disputed or stale cards.
    """
    return ok(attention.needed_from(by))


@routes.get("/worklets")
def list_open_worklets(worklets: Part[Worklets]) -> Reply[list[OpenWorklet]]:
    """List the worklets of every running work, oldest first."""
    return ok(worklets.everywhere())


@routes.get("/report")
def read_report(reports: Part[Reports], by: By, since: str = "7d") -> Reply[Report]:
    """Report the team's works, decisions and effort over a period.

    `since` is a date, or a length of time such as `24h`, `7d` or `2w`.
    """
    return ok(reports.report(since, by=by))
