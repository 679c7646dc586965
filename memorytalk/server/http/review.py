"""Routes for the review queue, in which people keep or discard what agents wrote.

To keep an item is to approve it. A work is one task, in which agents run.
"""

from typing import get_args

from pydantic import AliasChoices, Field

from memorytalk.app.review.queue import CHANGES, Queue
from memorytalk.base import limits
from memorytalk.base.values.review import ActionName, ItemKind, Reviewed, ReviewItem, ReviewQueue, Ruling, Rulings
from memorytalk.server.http.common import By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.meta_requests import InsistRequest
from memorytalk.server.parts import Part
from memorytalk.works.tree import Works

routes = router("/api/review", "review")


class ItemAction(InsistRequest):
    action: ActionName = Field(
        validation_alias=AliasChoices("action", "ruling"),
        description="One of the item's `actions`. This field may also be named `ruling`",
    )
    path: str | None = Field(
        None, description="The path of the card or issue. By default, the action's `suggested_path`"
    )
    text: str | None = Field(None, max_length=limits.TEXT_CHARACTERS, description="New wording, or an issue's question")
    base_rev: str | None = Field(None, description="The `rev` that you read. If it has changed since, this is refused")


class WorkReviewRequest(Input):
    work: str
    ruling: Ruling


@routes.get("/items")
def list_review_items(
    works: Part[Works],
    queue: Part[Queue],
    by: By,
    work: str | None = None,
    kind: ItemKind | None = None,
    memories: bool = True,
    discarded: bool = False,
    context: bool = True,
    limit: Limit = 50,
    offset: Number = 0,
) -> Reply[ReviewQueue]:
    """List the items that wait for the caller's review, oldest first.

    `discarded` lists the discarded proposals instead. With `context` false, the reply is quicker and leaves out each
    item's prompt and nearest cards.
    """
    work = work and works.get(work).id
    # `CHANGES` has the kinds that change the metas in git: cards, decisions and proposals.
    allowed_kinds = get_args(ItemKind) if memories else CHANGES
    kinds = [each for each in allowed_kinds if kind is None or each == kind]
    return ok(
        queue.page(work=work, kinds=kinds, discarded=discarded, context=context, limit=limit, offset=offset or 0, by=by)
    )


@routes.post("/items")
def rule_on_all_items(body: WorkReviewRequest, queue: Part[Queue], works: Part[Works], by: By) -> Reply[Rulings]:
    """Keep or discard everything that a work's agents wrote.

    Instructions are not included. Only a person may do this.
    """
    return ok(queue.rule_on_all(works.get(body.work).id, body.ruling, by=by))


@routes.get("/items/{item_id}")
def read_review_item(item_id: str, queue: Part[Queue], by: By) -> Reply[ReviewItem]:
    """Read a review item, with its prompt and its nearest cards."""
    return ok(queue.item(item_id, by=by))


@routes.post("/items/{item_id}")
def act_on_item(item_id: str, body: ItemAction, queue: Part[Queue], by: By) -> Reply[Reviewed]:
    """Take one of a review item's actions, such as keeping or discarding it.

    Only a person may do this.
    """
    return ok(queue.act(item_id, **body.model_dump(), by=by))
