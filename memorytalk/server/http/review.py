from typing import Literal

from pydantic import Field

from memorytalk.base import limits
from memorytalk.base.values.memories import MemoryPage
from memorytalk.base.values.review import ReviewAction, Reviewed, ReviewItem, ReviewQueue, Ruling, Rulings
from memorytalk.server.http.common import Bench, By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.metas import Insisting

routes = router("/api", "review")


class ItemRuling(Input):
    ruling: Ruling
    base_rev: str | None = None


class WorkRuling(Input):
    work: str
    ruling: Literal["keep", "discard"]


class Verdict(Insisting):
    action: ReviewAction
    path: str | None = Field(None, description="Of the card or the issue. A dispute's is by default the contradicted")
    text: str | None = Field(None, max_length=limits.TEXT_CHARACTERS, description="New wording, or an issue's question")
    base_rev: str | None = Field(None, description="The `rev` that you read. If it has changed since, this is refused")


@routes.get("/review")
def review_queue(bench: Bench, by: By, limit: Limit = 50, offset: Number = 0) -> Reply[MemoryPage]:
    """The unreviewed memories that the caller may see, oldest first."""
    return ok(bench.reviewing.queue(limit=limit, offset=offset or 0, by=by))


@routes.get("/review/items")
def list_review_items(
    bench: Bench,
    by: By,
    work: str | None = None,
    memories: bool = True,
    discarded: bool = False,
    limit: Limit = 50,
    offset: Number = 0,
) -> Reply[ReviewQueue]:
    """Agents' cards, decisions, proposals and memories, oldest first. `discarded` lists the discarded proposals."""
    work = work and bench.works.get(work).id
    return ok(
        bench.queue.page(work=work, memories=memories, discarded=discarded, limit=limit, offset=offset or 0, by=by)
    )


@routes.post("/review/items")
def rule_on_all_items(body: WorkRuling, bench: Bench, by: By) -> Reply[Rulings]:
    """Keep or discard all that a work's agents left. Only a person may."""
    return ok(bench.queue.rule_on_all(bench.works.get(body.work).id, body.ruling, by=by))


@routes.post("/review/items/{item_id}")
def rule_on_item(item_id: str, body: ItemRuling, bench: Bench, by: By) -> Reply[ReviewItem]:
    """Keeping settles it, or makes the proposed change. `restore` brings back a discarded proposal. People only."""
    return ok(bench.queue.rule(item_id, body.ruling, base_rev=body.base_rev, by=by))


@routes.post("/review/{memory_id}")
def review_memory(memory_id: str, body: Verdict, bench: Bench, by: By) -> Reply[Reviewed]:
    """Only a person may."""
    return ok(bench.reviewing.review(memory_id, **body.model_dump(), by=by))
