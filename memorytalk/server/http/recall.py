from collections.abc import Sequence
from typing import Annotated

from fastapi import Query
from pydantic import Field

from memorytalk.base import limits
from memorytalk.base.values.recall import Brief, FoundText, Mode, SearchResult
from memorytalk.base.values.trace import Exchange
from memorytalk.base.values.works import Project
from memorytalk.server.http.common import Bench, By, Input, Limit, Reply, ok, router

routes = router("/api", "recall")

Question = Annotated[str, Query(max_length=limits.TEXT_CHARACTERS)]
Tags = Annotated[Sequence[str], Query(max_length=20, description="All must match")]
Budget = Annotated[int | None, Query(ge=50, le=1_000_000, description="Tokens")]


class ProjectSettings(Input):
    agents_settle: bool | None = None
    agents_merge: bool | None = Field(None, description="Whether an agent may merge into the base branch")
    setup: str | None = Field(None, description="A shell command, run in each new worktree. Empty for none")
    check: str | None = Field(None, description="A shell command that must pass before a finish or a merge")
    base: str | None = Field(None, description="The branch that worktrees start from")


class OtherName(Input):
    to: str = Field(max_length=100)


class FolderLink(Input):
    folder: str
    linked: bool = True


@routes.get("/search")
def search(
    q: Question,
    bench: Bench,
    by: By,
    tag: Tags = (),
    limit: Limit = 20,
    layer: str | None = None,
    mode: Mode | None = None,
) -> Reply[SearchResult]:
    """Search all projects: metas, memories, works and people; then documents, commits and saved chats; then rounds."""
    return ok(bench.search(q, limit=limit, layer=layer, tags=tag, mode=mode, by=by))


@routes.get("/read")
def read(id: Question, bench: Bench, by: By, kind: str | None = None) -> Reply[FoundText]:
    """Read anything that a search found. `kind` is needed only where two things have the same id."""
    return ok(bench.lookup.read(id, kind, by=by))


@routes.get("/recall")
def recall(
    q: Question,
    bench: Bench,
    by: By,
    tag: Tags = (),
    budget: Budget = None,
    directory: str | None = None,
    explain: bool = False,
) -> Reply[Brief]:
    """What a hook would give for a prompt, then weaker matches, in the caller's work or a directory on the server."""
    return ok(bench.brief_requests.for_query(q, directory=directory, tags=tag, budget=budget, explain=explain, by=by))


@routes.get("/works/{work_id}/recall")
def recall_for_work(
    work_id: str, bench: Bench, by: By, tag: Tags = (), q: Question = "", budget: Budget = None, explain: bool = False
) -> Reply[Brief]:
    """The work's brief. Cards and memories are chosen for `q`, by default for the goal."""
    return ok(bench.brief_requests.for_work(work_id, query=q, tags=tag, budget=budget, explain=explain, by=by))


@routes.get("/projects")
def list_projects(bench: Bench) -> Reply[list[Project]]:
    return ok(bench.projects.all())


@routes.get("/projects/{name}/recall")
def preview(
    name: str, bench: Bench, by: By, q: Question = "", file: Annotated[Sequence[str], Query(max_length=40)] = ()
) -> Reply[Brief]:
    """What a hook would give for a prompt and at files named from the top of the repository, then weaker matches."""
    return ok(bench.brief_requests.preview(name, q, file, by=by))


@routes.put("/projects/{name}")
def set_project(name: str, body: ProjectSettings, bench: Bench, by: By) -> Reply[Project]:
    """Only a person may."""
    return ok(bench.projects.change(name, **body.model_dump(exclude_none=True), by=by))


@routes.post("/projects/{name}/rename")
def rename_project(name: str, body: OtherName, bench: Bench, by: By) -> Reply[Project]:
    return ok(bench.project_renamer.rename(name, body.to, by=by))


@routes.post("/projects/{name}/merge")
def merge_project(name: str, body: OtherName, bench: Bench, by: By) -> Reply[Project]:
    """Its clones, folders, memories and conversations become those of the other."""
    return ok(bench.project_renamer.merge(name, body.to, by=by))


@routes.put("/projects/{name}/folders")
def link_folder(name: str, body: FolderLink, bench: Bench) -> Reply[Project]:
    """Keep a top-level folder of the metas to a project, or free it."""
    return ok(bench.projects.link(body.folder, name, linked=body.linked))


@routes.get("/rounds/{round_id}")
def read_round(round_id: str, bench: Bench, by: By) -> Reply[Exchange]:
    """With up to 200 rounds on each side, from any conversation that the caller may read."""
    return ok(bench.citations.exchange(round_id, by=by))
