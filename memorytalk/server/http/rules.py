"""Routes that list a project's rules, show who was given a card, and report how well recall is doing.

A card is a statement that the team has agreed on, and a rule is a pattern on a card that new code must not match.
Recall chooses which cards and other items an agent is given. A card's fallout lists who was given an outdated version.
"""

import time

from pydantic import Field

from memorytalk.app.meta_writer import MetaWriter
from memorytalk.app.projects.knowledge import ProjectKnowledge
from memorytalk.app.reports.fallout import Fallouts
from memorytalk.app.reports.period import parse_since
from memorytalk.app.reports.recall_stats import RecallStats
from memorytalk.base import limits
from memorytalk.base.clock import timestamp
from memorytalk.base.values.fallout import Fallout
from memorytalk.base.values.report import RecallSummary
from memorytalk.base.values.rules import Rule
from memorytalk.base.values.works import Work
from memorytalk.knowledge.metas.store import Metas
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api", "recall")


class CardPath(Input):
    path: str


class Wrong(Input):
    id: str = Field(description="A card's path, or the id of a source or of an exchange")
    reason: str = Field("", max_length=limits.TEXT_CHARACTERS)


@routes.get("/rules")
def list_rules(knowledge: Part[ProjectKnowledge], by: By, project: str | None = None) -> Reply[list[Rule]]:
    """List the rules that apply in a project, by default the caller's."""
    return ok(knowledge.rules(project, by=by))


@routes.get("/fallout")
def read_fallout(path: str, fallouts: Part[Fallouts], by: By) -> Reply[Fallout]:
    """List the works and conversations that were given an outdated version of a card.

    The reply also says what they changed afterwards.
    """
    return ok(fallouts.of(path, by=by))


@routes.post("/fallout/revisit", status_code=201)
def revisit(body: CardPath, fallouts: Part[Fallouts], by: By) -> Reply[Work]:
    """Create a work to revisit what was done under an outdated version of a card.

    The card's fallout is put in the new work's inbox.
    """
    return ok(fallouts.revisit(body.path, by=by))


@routes.get("/projects/{name}/helping")
def read_helping(name: str, stats: Part[RecallStats], by: By, since: str = "30d") -> Reply[RecallSummary]:
    """Summarize what a project's agents were given over a period.

    `since` is a date, or a length of time such as `24h`, `7d` or `2w`.
    """
    return ok(stats.since(timestamp(parse_since(since, now=time.time())), name, by=by))


@routes.post("/recall/wrong")
def mark_wrong(body: Wrong, stats: Part[RecallStats], by: By) -> Reply[str]:
    """Report that a recalled item is wrong.

    A card is disputed and a source is muted, and the reply is `disputed` or `muted`. In a conversation, only the part
    that was given is muted.
    """
    return ok(stats.mark_wrong(body.id, body.reason, by=by))


@routes.get("/holders")
def list_holders(path: str, writer: Part[MetaWriter], metas: Part[Metas]) -> Reply[list[str]]:
    """List the running agents that have been given a card."""
    return ok(writer.holders_of(metas.address("card", path).path))
