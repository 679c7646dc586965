"""Routes that read and write the metas: cards, issues, origin files and the objects of custom layers.

The metas are the team's knowledge, stored as Markdown in a git repository. Each entry is an object, and its type is its
layer. A card states something settled, an issue discusses a question, and an origin file is an outside document.
A card's anchors are the files or folders of code that it depends on.
"""

import base64
from pathlib import Path
from typing import Annotated, Any

from fastapi import Header, Query, Response
from pydantic import Field

from memorytalk.app.meta_writer import MetaActions, MetaWriter
from memorytalk.app.projects.knowledge import ProjectKnowledge
from memorytalk.base import limits
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable
from memorytalk.base.values.metas import (
    Acted,
    Backlink,
    DryRun,
    LayerInfo,
    Meta,
    Rejected,
    TreeView,
)
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.store import FileEdit, Metas, Write
from memorytalk.server.http.common import By, Input, Limit, Reply, ok, router
from memorytalk.server.http.meta_requests import OBJECT_PATH, InsistRequest, Reasoned
from memorytalk.server.parts import Part

routes = router("/api/metas", "metas")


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


class LayerFile(InsistRequest):
    text: str


def _base_revision(base_rev: str | None, if_match: str | None) -> str | None:
    """Return the revision that an edit is based on, from `base_rev` or else the If-Match header.

    None means that the edit is not checked for conflicts. An empty revision, as from an unset shell variable, must not
    switch that check off by accident. So it is returned as "", which matches no revision.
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


@routes.get("/backlinks")
def list_backlinks(layer: str, path: str, metas: Part[Metas], limit: Limit = limits.PAGE) -> Reply[list[Backlink]]:
    """List the objects whose fields or text link to an object."""
    sources = metas.catalog.linking_to(metas.address(layer, path))
    return ok([Backlink(layer=source.layer, path=source.path) for source in sources[:limit]])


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


@routes.post(f"/move{OBJECT_PATH}")
def move_meta(layer: str, path: str, body: MoveRequest, metas: Part[Metas], by: By) -> Reply[Meta]:
    """Move or rename an object.

    Links to it are updated. If `to` ends in a slash, the object moves into that folder under the same title.
    """
    address = metas.address(layer, path)
    return ok(move(metas, address, body.to, reason=body.reason or "", insist=body.insist, by=by))


@routes.get(OBJECT_PATH)
def read_meta(
    layer: str, path: str, metas: Part[Metas], response: Response, rev: str | None = None, parsed: bool = False
) -> Reply[Meta]:
    """Read an object.

    `parsed` adds the fields and body of each of its files.
    """
    meta = metas.read(metas.address(layer, path), rev=rev)
    response.headers["ETag"] = f'"{meta.rev}"'
    return ok(metas.with_parsed_files(meta) if parsed else meta)


@routes.post(OBJECT_PATH, status_code=201)
def create_meta(
    layer: str, path: str, writer: Part[MetaWriter], by: By, body: MetaWrite | None = None, dry_run: bool = False
) -> Reply[Meta | DryRun]:
    """Create an object.

    With `dry_run`, only validate it.
    """
    write = (body or MetaWrite()).as_write()
    return ok(writer.write(layer, path, write, create=True, dry_run=dry_run, by=by))


@routes.put(OBJECT_PATH)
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


@routes.delete(OBJECT_PATH)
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
