"""Routes for a project's sources: its documents, commit messages and conversations."""

from pathlib import Path

from pydantic import Field

from memorytalk.app.projects.sources import Sources
from memorytalk.app.search.lookup import Lookup
from memorytalk.base.text import printable
from memorytalk.base.values.sources import LearnedSources, SourceText
from memorytalk.base.values.works import Project
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api", "sources")


class LearnRequest(Input):
    directory: str = Field(max_length=4096, description="A directory on the server's machine")
    now: bool = Field(True, description="If false, reply at once and read the repository in the background")


class SourceSettings(Input):
    enabled: bool | None = None
    exclude: list[str] | None = Field(None, max_length=200, description="Patterns as in .gitignore")
    share_conversations: bool = Field(
        False, description="Share the caller's existing conversations in this project with the team"
    )


class MuteRequest(Input):
    id: str
    muted: bool = True


@routes.post("/sources/learn")
def learn(body: LearnRequest, sources: Part[Sources], by: By) -> Reply[LearnedSources]:
    """Index the documents and commits of a repository on the server's machine.

    By default, the reply comes when the repository has been read.
    """
    return ok(sources.learn(Path(printable(body.directory)), wait=body.now, by=by))


@routes.get("/projects/{name}/sources")
def read_learning(name: str, sources: Part[Sources], by: By) -> Reply[LearnedSources]:
    """Return what has been learned from a project's sources."""
    return ok(sources.state(name, by=by))


@routes.put("/projects/{name}/sources")
def set_sources(name: str, body: SourceSettings, sources: Part[Sources], by: By) -> Reply[LearnedSources]:
    """Choose which of a project's sources are learned and shared."""
    return ok(sources.set(name, enabled=body.enabled, exclude=body.exclude, share=body.share_conversations, by=by))


@routes.delete("/projects/{name}")
def remove_project(name: str, sources: Part[Sources], by: By) -> Reply[Project]:
    """Take a project off the list, and stop recalling its sources.

    No card, memory or file is deleted. Learning its repository again, or enabling its sources, brings it back.
    """
    return ok(sources.remove(name, by=by))


@routes.get("/sources")
def read_source(id: str, lookup: Part[Lookup], by: By) -> Reply[SourceText]:
    """Read the whole source that a passage came from."""
    return ok(lookup.source(id, by=by))


@routes.post("/sources/mute")
def mute_source(body: MuteRequest, sources: Part[Sources], by: By) -> Reply[SourceText]:
    """Stop a source from being recalled, or allow it again."""
    return ok(sources.mute(body.id, body.muted, by=by))
