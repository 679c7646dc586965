import time

from pydantic import Field

from memorytalk.app.reports.period import parse_since
from memorytalk.base import limits
from memorytalk.base.clock import timestamp
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.fallout import Fallout
from memorytalk.base.values.report import RecallSummary
from memorytalk.base.values.rules import Rule
from memorytalk.base.values.works import Work
from memorytalk.errors import NotFound
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api", "recall")


class CardPath(Input):
    path: str


class Wrong(Input):
    id: str = Field(description="A card's path, or the id of a source or of an exchange")
    reason: str = Field("", max_length=limits.TEXT_CHARACTERS)


@routes.get("/rules")
def list_rules(bench: Bench, by: By, project: str | None = None) -> Reply[list[Rule]]:
    """Those that hold in a project, by default the caller's."""
    name = bench.projects.get(project).name if project else bench.projects.of_caller(by)
    if name is None and (by.repository or by.directory):
        raise NotFound(
            Phrase("project.unknown_folder", "This folder belongs to no project that the server knows."),
            hint="Name the project.",
        )
    return ok(bench.rules.of(name or ""))


@routes.get("/fallout")
def read_fallout(path: str, bench: Bench, by: By) -> Reply[Fallout]:
    """The works and conversations that were told an outdated version of a card, and what they changed afterwards."""
    return ok(bench.fallouts.of(path, by=by))


@routes.post("/fallout/revisit", status_code=201)
def revisit(body: CardPath, bench: Bench, by: By) -> Reply[Work]:
    """Make a work, with the fallout in its inbox."""
    return ok(bench.fallouts.revisit(body.path, by=by))


@routes.get("/projects/{name}/helping")
def read_helping(name: str, bench: Bench, by: By, since: str = "30d") -> Reply[RecallSummary]:
    return ok(bench.recall_stats.since(timestamp(parse_since(since, now=time.time())), name, by=by))


@routes.post("/recall/wrong")
def mark_wrong(body: Wrong, bench: Bench, by: By) -> Reply[str]:
    """Answers `disputed` for a card, and `muted` for a source. Of a conversation, only what was given is muted."""
    return ok(bench.recall_stats.mark_wrong(body.id, body.reason, by=by))


@routes.get("/holders")
def list_holders(path: str, bench: Bench) -> Reply[list[str]]:
    """The live agents that have been given a card."""
    return ok(bench.meta_writer.holders_of(bench.metas.address("card", path).path))
