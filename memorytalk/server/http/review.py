from typing import get_args

from pydantic import AliasChoices, Field

from memorytalk.app.review.queue import CHANGES
from memorytalk.base import limits
from memorytalk.base.values.review import ActionName, ItemKind, Reviewed, ReviewItem, ReviewQueue, Ruling, Rulings
from memorytalk.server.http.common import Bench, By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.metas import InsistRequest

routes = router("/api/review", "review")


class ItemAction(InsistRequest):
    action: ActionName = Field(
        validation_alias=AliasChoices("action", "ruling"), description="One of the item's `actions`. Also `ruling`"
    )
    path: str | None = Field(None, description="Of the card or the issue. By default the action's `suggested_path`")
    text: str | None = Field(None, max_length=limits.TEXT_CHARACTERS, description="New wording, or an issue's question")
    base_rev: str | None = Field(None, description="The `rev` that you read. If it has changed since, this is refused")


class WorkReviewRequest(Input):
    work: str
    ruling: Ruling


@routes.get("/items")
def list_review_items(
    bench: Bench,
    by: By,
    work: str | None = None,
    kind: ItemKind | None = None,
    memories: bool = True,
    discarded: bool = False,
    context: bool = True,
    limit: Limit = 50,
    offset: Number = 0,
) -> Reply[ReviewQueue]:
    """What waits for the caller, oldest first. `discarded` lists the discarded proposals instead.

    Without `context` it is quicker, and leaves out each item's prompt and nearest cards.
    """
    work = work and bench.works.get(work).id
    kinds = [each for each in (get_args(ItemKind) if memories else CHANGES) if kind in (None, each)]
    return ok(
        bench.review.page(
            work=work, kinds=kinds, discarded=discarded, context=context, limit=limit, offset=offset or 0, by=by
        )
    )


@routes.post("/items")
def rule_on_all_items(body: WorkReviewRequest, bench: Bench, by: By) -> Reply[Rulings]:
    """Keep or discard all that a work's agents left, but no instruction. Only a person may."""
    return ok(bench.review.rule_on_all(bench.works.get(body.work).id, body.ruling, by=by))


@routes.get("/items/{item_id}")
def read_review_item(item_id: str, bench: Bench, by: By) -> Reply[ReviewItem]:
    """One item, with its prompt and its nearest cards."""
    return ok(bench.review.item(item_id, by=by))


@routes.post("/items/{item_id}")
def act_on_item(item_id: str, body: ItemAction, bench: Bench, by: By) -> Reply[Reviewed]:
    """Take one of an item's actions. Only a person may."""
    return ok(bench.review.act(item_id, **body.model_dump(), by=by))
