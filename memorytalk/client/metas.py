"""`Client.metas` reads and writes cards, issues and origin files, and covers their history, review and sync.

The metas are the team's knowledge, stored in git. Each entry is an object, and its type is its layer: a card states
something settled, an issue discusses a question, and an origin file is an outside document.
"""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from memorytalk.base import limits
from memorytalk.base.values.metas import (
    Acted,
    CheckReport,
    CurrentPath,
    Diff,
    DryRun,
    HandCommit,
    HandEdit,
    LayerInfo,
    Manager,
    Meta,
    RecentPage,
    Revision,
    TreeView,
)
from memorytalk.client.connection import Connection, encoded, encoded_id

if TYPE_CHECKING:  # Defining dataclasses is slow, so the types of the rarer calls are imported when first used.
    from memorytalk.base.values.review import ActionName, ItemKind, Reviewed, ReviewItem, Ruling, Rulings
    from memorytalk.base.values.sync import HeldBack, SyncReport
    from memorytalk.base.values.why import Story
    from memorytalk.base.values.works import Acknowledged, Managed

T = TypeVar("T")


class MetaChanges(TypedDict, total=False):
    """These are the changes that a write may make. Omitted parts are unchanged, and None removes a field or a file."""

    fields: Mapping[str, Any] | None
    body: str | None
    files: Mapping[str, str | None] | None
    content: str | bytes | None
    subject: str | None
    reason: str | None
    base_rev: str | None
    # The directory on the server's machine in which to find a card's anchors, the files that it depends on.
    directory: str | None
    # Write the text even if it seems to contain a secret. An agent may not use this.
    insist: bool


def _object_route(layer: str, path: str, verb: str = "") -> str:
    return f"/metas{verb}/{encoded(layer)}/{encoded(path)}"


def content_of(meta: Meta) -> bytes:
    """Return an origin file's exact bytes."""
    return base64.b64decode(meta.content_base64) if meta.content_base64 else (meta.content or "").encode()


@dataclass(frozen=True)
class MetasClient:
    _api: Connection

    def read(self, layer: str, path: str, *, rev: str | None = None) -> Meta:
        return self._api.get(Meta, _object_route(layer, path), rev=rev)

    def write(self, layer: str, path: str, **changes: Unpack[MetaChanges]) -> Meta:
        return self._put(Meta, "POST", _object_route(layer, path), changes)

    def edit(self, layer: str, path: str, **changes: Unpack[MetaChanges]) -> Meta:
        return self._put(Meta, "PUT", _object_route(layer, path), changes)

    def dry_run(self, layer: str, path: str, *, create: bool = True, **changes: Unpack[MetaChanges]) -> DryRun:
        return self._put(DryRun, "POST" if create else "PUT", _object_route(layer, path), changes)

    def remove(
        self, layer: str, path: str, *, reason: str | None = None, base_rev: str | None = None, insist: bool = False
    ) -> None:
        query = {"reason": reason, "base_rev": base_rev, "insist": insist or None}
        self._api.request(object, "DELETE", _object_route(layer, path), query=query)

    def move(self, layer: str, path: str, to: str, *, reason: str | None = None, insist: bool = False) -> Meta:
        return self._api.send(Meta, "POST", _object_route(layer, path, "/move"), to=to, reason=reason, insist=insist)

    def locate(self, layer: str, path: str, *, rev: str | None = None) -> CurrentPath:
        """Return the current path of an object that may have been moved.

        Several objects may have had `path` over time. `rev` selects the one that had it at that revision.
        """
        return self._api.get(CurrentPath, "/metas/location", layer=layer, path=path, rev=rev)

    def decide(
        self,
        path: str,
        choose: str,
        *,
        question: str | None = None,
        because: str | None = None,
        reject: Mapping[str, str] | Sequence[tuple[str, str]] | None = None,
        base_rev: str | None = None,
        insist: bool = False,
    ) -> Acted:
        """Record a decision.

        `reject` maps each rejected option to the reason. To give one option several reasons, pass a list of pairs.
        """
        pairs = reject.items() if isinstance(reject, Mapping) else reject or ()
        rejected = [{"claim": claim, "because": reason} for claim, reason in pairs]
        body = {"question": question, "because": because, "reject": rejected, "base_rev": base_rev, "insist": insist}
        return self._api.send(Acted, "POST", f"/metas/decide/{encoded(path)}", choose=choose, **body)

    def review_queue(
        self, *, work: str | None = None, kind: "ItemKind | None" = None, discarded: bool = False, context: bool = True
    ) -> "list[ReviewItem]":
        """List the items awaiting review, or the discarded proposals. `context` adds prompts and similar cards."""
        from memorytalk.base.values.review import ReviewItem, ReviewQueue

        queue: list[ReviewItem] = []
        filters = {"work": work, "kind": kind, "discarded": discarded, "context": context}
        while True:
            page = self._api.get(ReviewQueue, "/review/items", **filters, limit=limits.PAGE, offset=len(queue))
            queue += page.items
            if not page.items or len(queue) >= page.total:
                return queue

    def review_item(self, item: str) -> "ReviewItem":
        from memorytalk.base.values.review import ReviewItem

        return self._api.get(ReviewItem, f"/review/items/{encoded_id(item)}")

    def review(
        self,
        item: str,
        ruling: "ActionName",
        path: str | None = None,
        text: str | None = None,
        *,
        base_rev: str | None = None,
        insist: bool = False,
    ) -> "Reviewed":
        """Take one of an item's actions. `path` names a card or an issue; `text` is new wording, or a question."""
        from memorytalk.base.values.review import Reviewed

        body = {"action": ruling, "path": path, "text": text, "base_rev": base_rev, "insist": insist or None}
        return self._api.send(Reviewed, "POST", f"/review/items/{encoded_id(item)}", **body)

    def review_all(self, work: str, ruling: "Ruling") -> "Rulings":
        from memorytalk.base.values.review import Rulings

        return self._api.send(Rulings, "POST", "/review/items", work=work, ruling=ruling)

    def act(
        self,
        layer: str,
        action: str,
        path: str,
        fields: Mapping[str, Any],
        *,
        reason: str | None = None,
        insist: bool = False,
    ) -> Acted:
        """Run one of a layer's actions on an object, such as `argue` on an issue or `dispute` on a card."""
        route = f"/metas/act/{encoded(layer)}/{encoded(action)}/{encoded(path)}"
        return self._api.send(Acted, "POST", route, fields=fields, reason=reason, insist=insist)

    def tree(
        self,
        path: str = "",
        *,
        layer: str | None = None,
        recursive: bool = False,
        candidate: str | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> TreeView:
        query = {"layer": layer, "recursive": recursive, "candidate": candidate, "limit": limit, "after": after}
        return self._api.get(TreeView, "/metas/tree", path=path, **query)

    def recent(
        self,
        *,
        layer: str | None = None,
        path: str | None = None,
        limit: int | None = None,
        before: str | None = None,
        work: str | None = None,
        author: str | None = None,
    ) -> RecentPage:
        return self._api.get(
            RecentPage, "/metas/recent", layer=layer, path=path, limit=limit, before=before, work=work, author=author
        )

    def history(self, layer: str, path: str, *, before: str | None = None, page: int = 200) -> Iterator[Revision]:
        """Yield an object's revisions, newest first. Each page is fetched when it is reached."""
        while True:
            revisions = self._api.get(list[Revision], _object_route(layer, path, "/history"), before=before, limit=page)
            yield from revisions
            if len(revisions) < page:
                return
            before = revisions[-1].sha

    def why(self, path: str) -> "Story":
        """Return a card's history: its decisions, its sources and who was given it."""
        from memorytalk.base.values.why import Story

        return self._api.get(Story, "/why", path=path)

    def diff(self, layer: str, path: str, *, since: str | None = None, until: str | None = None) -> Diff:
        return self._api.get(Diff, _object_route(layer, path, "/diff"), since=since, until=until)

    def diff_revision(self, rev: str | None) -> Diff:
        """Return what a revision changed or, if `rev` is None, the uncommitted hand edits."""
        return self._api.get(Diff, "/metas/diff", rev=rev)

    def revert(self, rev: str, *, reason: str | None = None, insist: bool = False) -> list[Revision]:
        return self._api.send(list[Revision], "POST", "/metas/revert", rev=rev, reason=reason, insist=insist)

    def layers(self) -> list[LayerInfo]:
        return self._api.get(list[LayerInfo], "/metas/layers")

    def add_layer(self, text: str, *, insist: bool = False) -> list[LayerInfo]:
        return self._api.send(list[LayerInfo], "POST", "/metas/layers", text=text, insist=insist)

    def manager(self, path: str = "") -> Manager:
        return self._api.get(Manager, "/metas/manager", path=path)

    def set_manager(self, path: str, work: str | None, *, reason: str | None = None, insist: bool = False) -> Manager:
        return self._api.send(Manager, "PUT", "/metas/manager", path=path, work=work, reason=reason, insist=insist)

    def managed(self, work: str | None = None, *, limit: int | None = None, before: int | None = None) -> "Managed":
        """List the folders that have a managing work, and the unread changes of which no work was notified."""
        from memorytalk.base.values.works import Managed

        return self._api.get(Managed, "/metas/managed", work=work, limit=limit, before=before)

    def acknowledge_unmanaged(self, ids: Sequence[int] | None = None) -> "Acknowledged":
        from memorytalk.base.values.works import Acknowledged

        return self._api.send(Acknowledged, "POST", "/metas/managed/ack", ids=ids)

    def status(self) -> list[HandEdit]:
        """List the uncommitted edits that were made by hand in the metas folder."""
        return self._api.get(list[HandEdit], "/metas/status")

    def commit(self, *, reason: str | None = None, insist: bool = False) -> HandCommit:
        return self._api.send(HandCommit, "POST", "/metas/commit", reason=reason, insist=insist)

    def check(self) -> CheckReport:
        return self._api.get(CheckReport, "/metas/check")

    def sync(self, remote: str | None = None, *, directory: str | None = None, remember: bool = False) -> "SyncReport":
        """Exchange changes with a git remote. A relative path starts from `directory`, on the server's machine."""
        from memorytalk.base.values.sync import SyncReport

        return self._api.send(SyncReport, "POST", "/metas/sync", remote=remote, directory=directory, remember=remember)

    def held_back(self) -> "list[HeldBack]":
        """List the incoming commits that had files which a sync refused, and so left on the remote."""
        from memorytalk.base.values.sync import HeldBack

        return self._api.get(list[HeldBack], "/metas/held-back")

    def _put(self, kind: type[T], method: str, route: str, changes: MetaChanges) -> T:
        body: dict[str, Any] = dict(changes)
        if isinstance(body.get("content"), bytes):
            body["content_base64"] = base64.b64encode(body.pop("content")).decode()
        # A None is left out of the query, so `dry_run` is sent only when it is true.
        return self._api.request(kind, method, route, query={"dry_run": kind is DryRun or None}, body=body)
