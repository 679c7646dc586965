from pathlib import Path

from pydantic import Field

from memorytalk.base.text import printable
from memorytalk.base.values.sources import LearnedSources, SourceText
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api", "sources")


class LearnRequest(Input):
    directory: str = Field(max_length=4096, description="On the server's machine")
    now: bool = Field(True, description="With false it answers at once, and the reading goes on in the background")


class SourceSettings(Input):
    enabled: bool | None = None
    exclude: list[str] | None = Field(None, max_length=200, description="Patterns as in .gitignore")
    share_conversations: bool = Field(False, description="Give the team the caller's present ones in this project")


class MuteRequest(Input):
    id: str
    muted: bool = True


@routes.post("/sources/learn")
def learn(body: LearnRequest, bench: Bench, by: By) -> Reply[LearnedSources]:
    """Answers when the repository has been read."""
    return ok(bench.sources.learn(Path(printable(body.directory)), wait=body.now, by=by))


@routes.get("/projects/{name}/sources")
def read_learning(name: str, bench: Bench, by: By) -> Reply[LearnedSources]:
    return ok(bench.sources.state(name, by=by))


@routes.put("/projects/{name}/sources")
def set_sources(name: str, body: SourceSettings, bench: Bench, by: By) -> Reply[LearnedSources]:
    return ok(
        bench.sources.set(name, enabled=body.enabled, exclude=body.exclude, share=body.share_conversations, by=by)
    )


@routes.get("/sources")
def read_source(id: str, bench: Bench, by: By) -> Reply[SourceText]:
    """The whole of what a passage came from."""
    return ok(bench.lookup.source(id, by=by))


@routes.post("/sources/mute")
def mute_source(body: MuteRequest, bench: Bench, by: By) -> Reply[SourceText]:
    return ok(bench.sources.mute(body.id, body.muted, by=by))
