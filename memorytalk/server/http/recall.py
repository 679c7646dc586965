"""Routes that search, read and recall, and that manage the projects by which recall is scoped.

Search lists every match. Recall chooses the few items that an agent is given, and the resulting text is a brief. A
project is a git repository, and a work is one task.
"""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Query
from pydantic import Field

from memorytalk.app.projects.rename import ProjectRenamer
from memorytalk.app.search.brief_requests import BriefRequests
from memorytalk.app.search.lookup import Lookup
from memorytalk.app.why.citations import Citations
from memorytalk.base import limits
from memorytalk.base.values.recall import Brief, FoundText, Mode, SearchResult
from memorytalk.base.values.trace import Exchange
from memorytalk.base.values.works import Project
from memorytalk.knowledge.recall.search import Search
from memorytalk.server.http.common import By, Input, Limit, Reply, ok, router
from memorytalk.server.parts import Part
from memorytalk.works.projects import Projects

routes = router("/api", "recall")

Question = Annotated[str, Query(max_length=limits.TEXT_CHARACTERS)]
Tags = Annotated[Sequence[str], Query(max_length=20, description="All must match")]
Budget = Annotated[int | None, Query(ge=50, le=1_000_000, description="The largest size of the brief, in tokens")]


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
    searcher: Part[Search],
    by: By,
    tag: Tags = (),
    limit: Limit = 20,
    layer: str | None = None,
    mode: Mode | None = None,
) -> Reply[SearchResult]:
    """Search everything, in all projects.

    Metas, memories, works and people come first; then documents, commits and saved chats; then rounds.
    """
    return ok(searcher(q, limit=limit, layer=layer, tags=tag, mode=mode, by=by))


@routes.get("/read")
def read(id: Question, lookup: Part[Lookup], by: By, kind: str | None = None) -> Reply[FoundText]:
    """Read in full anything that a search found.

    `kind` is needed only where two things have the same id.
    """
    return ok(lookup.read(id, kind, by=by))


@routes.get("/recall")
def recall(
    q: Question,
    briefs: Part[BriefRequests],
    by: By,
    tag: Tags = (),
    budget: Budget = None,
    directory: str | None = None,
    explain: bool = False,
) -> Reply[Brief]:
    """Show what an agent would be given for a prompt.

    The reply starts with what the agent would be given. Weaker matches, which it would not be given, come after that.
    The project is that of the caller's work, or of `directory` on the server.
    """
    return ok(briefs.for_query(q, directory=directory, tags=tag, budget=budget, explain=explain, by=by))


@routes.get("/works/{work_id}/recall")
def recall_for_work(
    work_id: str,
    briefs: Part[BriefRequests],
    by: By,
    tag: Tags = (),
    q: Question = "",
    budget: Budget = None,
    explain: bool = False,
) -> Reply[Brief]:
    """Return the brief that a work's agent would be given.

    Cards and memories are chosen for `q`, which is by default the work's goal.
    """
    return ok(briefs.for_work(work_id, query=q, tags=tag, budget=budget, explain=explain, by=by))


@routes.get("/projects")
def list_projects(projects: Part[Projects]) -> Reply[list[Project]]:
    """List the projects."""
    return ok(projects.listed())


@routes.get("/projects/{name}/recall")
def preview(
    name: str,
    briefs: Part[BriefRequests],
    by: By,
    q: Question = "",
    file: Annotated[Sequence[str], Query(max_length=40)] = (),
) -> Reply[Brief]:
    """Show what an agent in a project would be given for a prompt and some files.

    Each `file` is a path from the top of the repository. Weaker matches, which the agent would not be given, come at
    the end.
    """
    return ok(briefs.preview(name, q, file, by=by))


@routes.put("/projects/{name}")
def set_project(name: str, body: ProjectSettings, projects: Part[Projects], by: By) -> Reply[Project]:
    """Change a project's settings.

    Only a person may do this.
    """
    return ok(projects.change(name, **body.model_dump(exclude_none=True), by=by))


@routes.post("/projects/{name}/rename")
def rename_project(name: str, body: OtherName, renamer: Part[ProjectRenamer], by: By) -> Reply[Project]:
    """Rename a project."""
    return ok(renamer.rename(name, body.to, by=by))


@routes.post("/projects/{name}/merge")
def merge_project(name: str, body: OtherName, renamer: Part[ProjectRenamer], by: By) -> Reply[Project]:
    """Merge a project into another.

    Its clones, folders, memories and conversations then belong to the project `to`.
    """
    return ok(renamer.merge(name, body.to, by=by))


@routes.put("/projects/{name}/folders")
def link_folder(name: str, body: FolderLink, projects: Part[Projects], by: By) -> Reply[Project]:
    """Assign a top-level folder of the metas to a project.

    With `linked` false, undo the assignment. Only a person may do this.
    """
    return ok(projects.link(body.folder, name, linked=body.linked, by=by))


@routes.get("/rounds/{round_id}")
def read_round(round_id: str, citations: Part[Citations], by: By) -> Reply[Exchange]:
    """Read a round (one message of a conversation), with up to 200 rounds before and after it.

    The round may be in any conversation that the caller may read.
    """
    return ok(citations.exchange(round_id, by=by))
