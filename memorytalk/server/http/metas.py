import base64
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Header, Query, Response
from pydantic import Field

from memorytalk.app.wiring import Workbench
from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold, printable
from memorytalk.base.values.metas import (
    Acted,
    Backlink,
    CheckReport,
    Diff,
    DryRun,
    HandCommit,
    HandEdit,
    LayerInfo,
    Manager,
    Meta,
    MetasConfig,
    RecentPage,
    Rejected,
    Revision,
    TreeView,
)
from memorytalk.base.values.works import Acknowledged, Managed
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas import hand_edits, history, managers
from memorytalk.knowledge.metas.backlinks import backlinks
from memorytalk.knowledge.metas.check import check
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.revert import revert
from memorytalk.knowledge.metas.store import FileEdit, Write
from memorytalk.knowledge.metas.tree import browse
from memorytalk.server.http.common import Bench, By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.works import Acknowledgement

routes = router("/api/metas", "metas")
_OBJECT = "/{layer}/{path:anypath}"


class InsistRequest(Input):
    insist: bool = Field(default=False, description="Write it though it looks like a secret. Only a person can")


class Reasoned(InsistRequest):
    reason: str | None = None


class FileWrite(Input):
    fields: dict[str, Any] = Field(default_factory=dict, description="Null removes one")
    body: str | None = None


class MetaWrite(Reasoned):
    files: dict[str, str | None] | None = Field(default=None, description="Whole files by name; null removes one")
    fields: dict[str, Any] | None = Field(default=None, description="Fields of the main file; null removes one")
    body: str | None = None
    edits: dict[str, FileWrite] | None = Field(default=None, description="Fields and body of any file, by name")
    content: str | None = Field(default=None, description="An origin file, as text")
    content_base64: str | None = Field(default=None, description="An origin file, as bytes")
    subject: str | None = None
    base_rev: str | None = Field(
        default=None, description="Refuse the edit if the object has changed since this revision"
    )
    directory: str | None = Field(default=None, description="Where on the server a card's anchors are looked for")

    def as_write(self, if_match: str | None = None) -> Write:
        return Write(
            files=self.files or {},
            fields=self.fields or {},
            body=self.body,
            edits={name: FileEdit(edit.fields, edit.body) for name, edit in (self.edits or {}).items()},
            content=self._content(),
            subject=self.subject or "",
            reason=self.reason or "",
            base_rev=_base_revision(self.base_rev, if_match),
            directory=Path(printable(self.directory)) if self.directory else None,
            insist=self.insist,
        )

    def _content(self) -> bytes | None:
        if self.content_base64 is None:
            return None if self.content is None else self.content.encode()
        try:
            return base64.b64decode("".join(self.content_base64.split()), validate=True)
        except ValueError as error:
            raise Invalid(
                Phrase("request.bad_base64", "`content_base64` is not base64."), hint="Send text as `content`."
            ) from error


class NewDecision(InsistRequest):
    choose: str
    question: str = ""
    because: str = ""
    reject: list[Rejected] = Field(default_factory=list, max_length=50)
    base_rev: str | None = Field(default=None, description="Refuse if the card has changed since this revision")
    create: bool = Field(default=False, description="Refuse if the card exists")


class ActionRequest(Reasoned):
    fields: dict[str, Any] = Field(default_factory=dict)


class MoveRequest(Reasoned):
    to: str


class RevertRequest(Reasoned):
    rev: str


class ManagerRequest(Reasoned):
    path: str = ""
    work: str | None = None


class LayerFile(InsistRequest):
    text: str


def _base_revision(base_rev: str | None, if_match: str | None) -> str | None:
    """An empty one, as from an unset shell variable, matches nothing: it must not switch the check off."""
    if base_rev is not None or if_match is None or if_match == "*":
        return base_rev
    return if_match.removeprefix("W/").strip('"')


@routes.get("/layers")
def list_layers(bench: Bench) -> Reply[list[LayerInfo]]:
    return ok(bench.metas.layers.describe())


@routes.post("/layers", status_code=201)
def add_layer(body: LayerFile, bench: Bench, by: By) -> Reply[list[LayerInfo]]:
    """Add a custom layer, or change one, from the text of its YAML file."""
    bench.metas.layers.add(body.text, insist=body.insist, by=by)
    return list_layers(bench)


@routes.get("/config")
def read_config(bench: Bench) -> Reply[MetasConfig]:
    return ok(history.config(bench.metas))


@routes.get("/tree")
def read_tree(
    bench: Bench,
    path: str = "",
    layer: str | None = None,
    recursive: bool = False,
    candidate: str | None = None,
    limit: Annotated[int, Query(ge=1, le=20_000)] = 5000,
    after: str = "",
) -> Reply[TreeView]:
    """A folder's items, and what can be made in it. `candidate` asks whether a name would be allowed."""
    owners = cache(bench.projects.projects_by_folder)

    def projects_of(folder: str) -> list[str]:
        return [] if "/" in folder else owners().get(fold(folder), [])

    page: dict[str, Any] = {"layer": layer, "recursive": recursive, "candidate": candidate, "limit": limit}
    return ok(browse(bench.metas, path, **page, after=after, projects_of=projects_of))


@routes.get("/recent")
def list_recent(
    bench: Bench,
    layer: str | None = None,
    path: str = "",
    limit: Limit = 20,
    before: str | None = None,
    work: str | None = None,
    author: str | None = None,
) -> Reply[RecentPage]:
    """`work` and `author` are those of each object's latest change."""
    work = work and bench.works.get(work).id
    return ok(history.recent(bench.metas, layer=layer, path=path, limit=limit, before=before, work=work, author=author))


@routes.get("/backlinks")
def list_backlinks(layer: str, path: str, bench: Bench, limit: Limit = limits.PAGE) -> Reply[list[Backlink]]:
    """The objects whose fields or text link to this one."""
    return ok(backlinks(bench.metas, bench.metas.address(layer, path), limit=limit))


@routes.get("/manager")
def read_manager(bench: Bench, path: str = "") -> Reply[Manager]:
    return ok(managers.manager_of(bench.metas, path))


@routes.put("/manager")
def set_manager(body: ManagerRequest, bench: Bench, by: By, path: str = "") -> Reply[Manager]:
    """Send the changes under a folder or an object to a work's inbox. A null work undoes that."""
    path, reason = body.path or path, body.reason or ""
    return ok(bench.news.set_meta_manager(path, body.work, reason=reason, by=by))


@routes.get("/managed")
def list_managed(bench: Bench, work: str | None = None, limit: Limit = 100, before: Number = None) -> Reply[Managed]:
    """The managed folders, and the latest unread changes that reached no work."""
    return ok(bench.news.managed(work, limit=limit, before=before))


@routes.post("/managed/ack")
def acknowledge_unmanaged(bench: Bench, body: Acknowledgement | None = None) -> Reply[Acknowledged]:
    return ok(Acknowledged(count=bench.news.acknowledge(None, body.ids if body else None)))


@routes.get("/status")
def list_hand_edits(bench: Bench, by: By) -> Reply[list[HandEdit]]:
    return ok(hand_edits.status(bench.metas, by=by))


@routes.post("/commit")
def commit_hand_edits(bench: Bench, by: By, body: Reasoned | None = None) -> Reply[HandCommit]:
    """Commit each valid hand edit. The rest are named, and left as they are."""
    body = body or Reasoned()
    return ok(hand_edits.commit(bench.metas, reason=body.reason or "", insist=body.insist, by=by))


@routes.get("/check")
def check_metas(bench: Bench) -> Reply[CheckReport]:
    return ok(check(bench.metas))


@routes.get("/diff")
def diff_commit(bench: Bench, rev: str | None = None) -> Reply[Diff]:
    """What a revision changed; without one, the hand edits."""
    return ok(history.diff_of_commit(bench.metas, rev) if rev else hand_edits.uncommitted_diff(bench.metas))


@routes.post("/revert", status_code=201)
def revert_commit(body: RevertRequest, bench: Bench, by: By) -> Reply[list[Revision]]:
    return ok(revert(bench.metas, body.rev, reason=body.reason or "", insist=body.insist, by=by))


@routes.get(f"/diff{_OBJECT}")
def diff_meta(layer: str, path: str, bench: Bench, since: str | None = None, until: str | None = None) -> Reply[Diff]:
    """Between two revisions; by default, the latest change."""
    return ok(history.diff_of_object(bench.metas, bench.metas.address(layer, path), since=since, until=until))


@routes.get(f"/history{_OBJECT}")
def read_history(
    layer: str, path: str, bench: Bench, limit: Limit = limits.PAGE, before: str | None = None
) -> Reply[list[Revision]]:
    """Newest first, through moves and past a deletion. `before` is the last `sha` of the previous page."""
    return ok(history.history(bench.metas, bench.metas.address(layer, path), limit=limit, before=before))


@routes.post("/act/{layer}/{action}/{path:anypath}")
def act(layer: str, action: str, path: str, body: ActionRequest, bench: Bench, by: By) -> Reply[Acted]:
    """issue: position, argue, rank, link, decide, spawn. card: dispute, confirm."""
    address = bench.metas.address(layer, path)
    before = bench.metas.repository.head
    acted = bench.actions.act(address, action, body.fields, reason=body.reason or "", insist=body.insist, by=by)
    is_new = acted.card is not None and not before.has(Address("card", acted.card))
    return ok(bench.meta_writer.with_remarks(acted, is_new=is_new, by=by))


@routes.post("/decide/{path:anypath}")
def decide(path: str, body: NewDecision, bench: Bench, by: By) -> Reply[Acted]:
    """Makes or revises a card, with its issue, positions, arguments and decision."""
    choice = DecisionRequest(choose=body.choose, question=body.question, because=body.because, reject=body.reject)
    return ok(
        bench.meta_writer.decide(path, choice, base_rev=body.base_rev, create=body.create, insist=body.insist, by=by)
    )


@routes.post(f"/move{_OBJECT}")
def move_meta(layer: str, path: str, body: MoveRequest, bench: Bench, by: By) -> Reply[Meta]:
    """Links to it follow. A `to` that ends in a slash keeps the title."""
    address = bench.metas.address(layer, path)
    return ok(move(bench.metas, address, body.to, reason=body.reason or "", insist=body.insist, by=by))


@routes.get(_OBJECT)
def read_meta(
    layer: str, path: str, bench: Bench, response: Response, rev: str | None = None, parsed: bool = False
) -> Reply[Meta]:
    """`parsed` adds the fields and body of every file."""
    meta = bench.metas.read(bench.metas.address(layer, path), rev=rev)
    response.headers["ETag"] = f'"{meta.rev}"'
    return ok(bench.metas.with_parsed_files(meta) if parsed else meta)


@routes.post(_OBJECT, status_code=201)
def create_meta(
    layer: str, path: str, bench: Bench, by: By, body: MetaWrite | None = None, dry_run: bool = False
) -> Reply[Meta | DryRun]:
    return ok(_write(bench, bench.metas.address(layer, path), (body or MetaWrite()).as_write(), True, dry_run, by))


@routes.put(_OBJECT)
def edit_meta(
    layer: str,
    path: str,
    body: MetaWrite,
    bench: Bench,
    by: By,
    dry_run: bool = False,
    if_match: Annotated[str | None, Header()] = None,
) -> Reply[Meta | DryRun]:
    """What is not named stays as it is."""
    return ok(_write(bench, bench.metas.address(layer, path), body.as_write(if_match), False, dry_run, by))


@routes.delete(_OBJECT)
def remove_meta(
    layer: str,
    path: str,
    bench: Bench,
    by: By,
    reason: str = "",
    base_rev: str | None = None,
    insist: bool = False,
    dry_run: bool = False,
    if_match: Annotated[str | None, Header()] = None,
) -> Reply[None]:
    """Its history stays, and `revert` brings it back."""
    address, base_rev = bench.metas.address(layer, path), _base_revision(base_rev, if_match)
    bench.metas.remove(address, reason=reason, base_rev=base_rev, insist=insist, dry_run=dry_run, by=by)
    return ok(None)


def _write(bench: Workbench, address: Address, write: Write, create: bool, dry_run: bool, by: Actor) -> Meta | DryRun:
    if dry_run:
        return bench.metas.try_write(address, write, create=create, by=by)
    return bench.meta_writer.with_remarks(bench.metas.write(address, write, create=create, by=by), is_new=create, by=by)
