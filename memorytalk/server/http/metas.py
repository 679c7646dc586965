"""Routes that read and write the metas: cards, issues, origin files and the objects of custom layers.

The metas are the team's knowledge, stored as Markdown in a git repository. Each entry is an object, and its type is its
layer. A card states something settled, an issue discusses a question, and an origin file is an outside document.
A card's anchors are the files or folders of code that it depends on.

A work is a task that the team runs, and its inbox is its queue of incoming messages. A folder or an object may have a
manager, which is the work whose inbox is notified when it changes.
"""

import base64
from pathlib import Path
from typing import Annotated, Any

from fastapi import Header, Query, Response
from pydantic import Field

from memorytalk.app.meta_writer import MetaActions, MetaWriter
from memorytalk.app.projects.knowledge import ProjectKnowledge
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.base import limits
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable
from memorytalk.base.values.metas import (
    Acted,
    Backlink,
    CheckReport,
    CurrentPath,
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
from memorytalk.knowledge.metas.check import check
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.revert import revert
from memorytalk.knowledge.metas.store import FileEdit, Metas, Write
from memorytalk.server.http.common import By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.works import Acknowledgement
from memorytalk.server.parts import Part
from memorytalk.works.tree import Works

routes = router("/api/metas", "metas")
_OBJECT = "/{layer}/{path:anypath}"


class InsistRequest(Input):
    # `insist` skips the check for secrets only when a person sends it. An agent's write is refused all the same.
    insist: bool = Field(default=False, description="Write it despite a likely secret. An agent cannot use this")


class Reasoned(InsistRequest):
    reason: str | None = None


class FileWrite(Input):
    fields: dict[str, Any] = Field(default_factory=dict, description="Fields by name; null removes a field")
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
    """Return the revision that an edit is based on, from `base_rev` or else the If-Match header.

    An empty revision, as from an unset shell variable, must not switch the check off. It is returned, and matches
    nothing.
    """
    if base_rev is not None or if_match is None or if_match == "*":
        return base_rev
    return if_match.removeprefix("W/").strip('"')


@routes.get("/layers")
def list_layers(metas: Part[Metas]) -> Reply[list[LayerInfo]]:
    """List the layers, which are the types of object in the metas."""
    return ok(metas.layers.describe())


@routes.post("/layers", status_code=201)
def add_layer(body: LayerFile, metas: Part[Metas], by: By) -> Reply[list[LayerInfo]]:
    """Add or change a custom layer, from the text of its YAML file."""
    metas.layers.add(body.text, insist=body.insist, by=by)
    return list_layers(metas)


@routes.get("/config")
def read_config(metas: Part[Metas]) -> Reply[MetasConfig]:
    """Return the configuration of the metas repository, and its history."""
    return ok(history.config(metas))


@routes.get("/tree")
def read_tree(
    knowledge: Part[ProjectKnowledge],
    path: str = "",
    layer: str | None = None,
    recursive: bool = False,
    candidate: str | None = None,
    limit: Annotated[int, Query(ge=1, le=20_000)] = 5000,
    after: str = "",
) -> Reply[TreeView]:
    """List a folder's items, and what can be created in it.

    `candidate` asks whether a name would be allowed there.
    """
    page: dict[str, Any] = {"layer": layer, "recursive": recursive, "candidate": candidate, "limit": limit}
    return ok(knowledge.tree(path, **page, after=after))


@routes.get("/recent")
def list_recent(
    works: Part[Works],
    metas: Part[Metas],
    layer: str | None = None,
    path: str = "",
    limit: Limit = 20,
    before: str | None = None,
    work: str | None = None,
    author: str | None = None,
) -> Reply[RecentPage]:
    """List the objects that changed most recently.

    `work` and `author` filter by each object's latest change.
    """
    work = work and works.get(work).id
    return ok(history.recent(metas, layer=layer, path=path, limit=limit, before=before, work=work, author=author))


@routes.get("/backlinks")
def list_backlinks(layer: str, path: str, metas: Part[Metas], limit: Limit = limits.PAGE) -> Reply[list[Backlink]]:
    """List the objects whose fields or text link to an object."""
    sources = metas.catalog.linking_to(metas.address(layer, path))
    return ok([Backlink(layer=source.layer, path=source.path) for source in sources[:limit]])


@routes.get("/location")
def locate_meta(layer: str, path: str, metas: Part[Metas], rev: str | None = None) -> Reply[CurrentPath]:
    """Follow an object through its moves. `rev` chooses the object that had this path at that revision."""
    return ok(history.locate(metas, metas.address(layer, path), rev=rev))


@routes.get("/manager")
def read_manager(metas: Part[Metas], path: str = "") -> Reply[Manager]:
    """Return the manager of a folder or an object, which is the work that is notified when it changes."""
    return ok(managers.manager_of(metas, path))


@routes.put("/manager")
def set_manager(body: ManagerRequest, inboxes: Part[Inboxes], by: By, path: str = "") -> Reply[Manager]:
    """Make a work the manager of a folder or an object.

    The work's inbox is then notified of each change there. A null `work` removes the manager.
    """
    path, reason = body.path or path, body.reason or ""
    return ok(inboxes.set_meta_manager(path, body.work, reason=reason, by=by))


@routes.get("/managed")
def list_managed(
    inboxes: Part[Inboxes], work: str | None = None, limit: Limit = 100, before: Number = None
) -> Reply[Managed]:
    """List the folders that have a manager, and the latest unread changes that reached no work."""
    return ok(inboxes.managed(work, limit=limit, before=before))


# `GET /managed` also lists the unmanaged changes, which reached no work's inbox. This route acknowledges only those.
@routes.post("/managed/ack")
def acknowledge_unmanaged(inboxes: Part[Inboxes], body: Acknowledgement | None = None) -> Reply[Acknowledged]:
    """Mark changes that reached no work as read."""
    return ok(Acknowledged(count=inboxes.acknowledge(work=None, ids=body.ids if body else None)))


@routes.get("/status")
def list_hand_edits(metas: Part[Metas], by: By) -> Reply[list[HandEdit]]:
    """List the uncommitted edits that were made directly in the metas folder."""
    return ok(hand_edits.status(metas, by=by))


@routes.post("/commit")
def commit_hand_edits(metas: Part[Metas], by: By, body: Reasoned | None = None) -> Reply[HandCommit]:
    """Commit the edits that were made directly in the metas folder.

    Invalid edits are named in the reply, and left as they are.
    """
    body = body or Reasoned()
    return ok(hand_edits.commit(metas, reason=body.reason or "", insist=body.insist, by=by))


@routes.get("/check")
def check_metas(metas: Part[Metas]) -> Reply[CheckReport]:
    """Check the metas repository, and list its problems."""
    return ok(check(metas))


@routes.get("/diff")
def diff_commit(metas: Part[Metas], rev: str | None = None) -> Reply[Diff]:
    """Show what a revision changed.

    Without `rev`, show the uncommitted edits in the metas folder.
    """
    return ok(history.diff_of_commit(metas, rev) if rev else hand_edits.uncommitted_diff(metas))


@routes.post("/revert", status_code=201)
def revert_commit(body: RevertRequest, metas: Part[Metas], by: By) -> Reply[list[Revision]]:
    """Undo a revision with a new commit."""
    return ok(revert(metas, body.rev, reason=body.reason or "", insist=body.insist, by=by))


@routes.get(f"/diff{_OBJECT}")
def diff_meta(
    layer: str, path: str, metas: Part[Metas], since: str | None = None, until: str | None = None
) -> Reply[Diff]:
    """Show how an object changed between two revisions.

    By default, show its latest change.
    """
    return ok(history.diff_of_object(metas, metas.address(layer, path), since=since, until=until))


@routes.get(f"/history{_OBJECT}")
def read_history(
    layer: str, path: str, metas: Part[Metas], limit: Limit = limits.PAGE, before: str | None = None
) -> Reply[list[Revision]]:
    """List an object's revisions, newest first.

    The history follows moves, and continues past a deletion. `before` is the last `sha` of the previous page.
    """
    return ok(history.history(metas, metas.address(layer, path), limit=limit, before=before))


@routes.post("/act/{layer}/{action}/{path:anypath}")
def act(layer: str, action: str, path: str, body: ActionRequest, actions: Part[MetaActions], by: By) -> Reply[Acted]:
    """Run an action on an issue or a card.

    An issue's actions are `position`, `argue`, `rank`, `link`, `decide` and `spawn`. A card's are `dispute` and
    `confirm`.
    """
    return ok(actions.act(layer, path, action, body.fields, reason=body.reason or "", insist=body.insist, by=by))


@routes.post("/decide/{path:anypath}")
def decide(path: str, body: NewDecision, writer: Part[MetaWriter], by: By) -> Reply[Acted]:
    """Record a decision in one step.

    This creates or revises a card, together with its issue, positions and arguments.
    """
    choice = DecisionRequest(choose=body.choose, question=body.question, because=body.because, reject=body.reject)
    return ok(writer.decide(path, choice, base_rev=body.base_rev, create=body.create, insist=body.insist, by=by))


@routes.post(f"/move{_OBJECT}")
def move_meta(layer: str, path: str, body: MoveRequest, metas: Part[Metas], by: By) -> Reply[Meta]:
    """Move or rename an object.

    Links to it are updated. If `to` ends in a slash, the object moves into that folder under the same title.
    """
    address = metas.address(layer, path)
    return ok(move(metas, address, body.to, reason=body.reason or "", insist=body.insist, by=by))


@routes.get(_OBJECT)
def read_meta(
    layer: str, path: str, metas: Part[Metas], response: Response, rev: str | None = None, parsed: bool = False
) -> Reply[Meta]:
    """Read an object.

    `parsed` adds the fields and body of each of its files.
    """
    meta = metas.read(metas.address(layer, path), rev=rev)
    response.headers["ETag"] = f'"{meta.rev}"'
    return ok(metas.with_parsed_files(meta) if parsed else meta)


@routes.post(_OBJECT, status_code=201)
def create_meta(
    layer: str, path: str, writer: Part[MetaWriter], by: By, body: MetaWrite | None = None, dry_run: bool = False
) -> Reply[Meta | DryRun]:
    """Create an object.

    With `dry_run`, only validate it.
    """
    write = (body or MetaWrite()).as_write()
    return ok(writer.write(layer, path, write, create=True, dry_run=dry_run, by=by))


@routes.put(_OBJECT)
def edit_meta(
    layer: str,
    path: str,
    body: MetaWrite,
    writer: Part[MetaWriter],
    by: By,
    dry_run: bool = False,
    if_match: Annotated[str | None, Header()] = None,
) -> Reply[Meta | DryRun]:
    """Edit an object.

    Files and fields that the request does not name are left unchanged. With `dry_run`, only validate the edit.
    """
    return ok(writer.write(layer, path, body.as_write(if_match), create=False, dry_run=dry_run, by=by))


@routes.delete(_OBJECT)
def remove_meta(
    layer: str,
    path: str,
    metas: Part[Metas],
    by: By,
    reason: str = "",
    base_rev: str | None = None,
    insist: bool = False,
    dry_run: bool = False,
    if_match: Annotated[str | None, Header()] = None,
) -> Reply[None]:
    """Delete an object.

    Its history remains, and `/api/metas/revert` brings it back.
    """
    address = metas.address(layer, path)
    base_rev = _base_revision(base_rev, if_match)
    metas.remove(address, reason=reason, base_rev=base_rev, insist=insist, dry_run=dry_run, by=by)
    return ok(None)
