from typing import Annotated

from fastapi import Query

from memorytalk.base import limits
from memorytalk.base.history.questions import LocalBlame
from memorytalk.base.values.code_stories import CodeStory
from memorytalk.base.values.why import Story
from memorytalk.server.http.common import Bench, By, Reply, ok, router

routes = router("/api", "why")

Target = Annotated[str, Query(max_length=limits.TEXT_CHARACTERS, description="FILE[:LINE[-LINE]], or a commit")]


@routes.get("/why")
def tell_story(path: str, bench: Bench, by: By) -> Reply[Story]:
    """A card's decisions, disputes, sources, revisions and uses. It may have been moved or deleted."""
    return ok(bench.stories.why(path, by=by))


@routes.get("/why/code")
def explain_code(target: Target, bench: Bench, by: By, project: str | None = None) -> Reply[CodeStory]:
    """Which commits wrote some lines, and why. With a project, its default branch on the server is read."""
    return ok(bench.code_stories.why(target, project=project, by=by))


@routes.post("/why/code")
def explain_local_code(body: LocalBlame, bench: Bench, by: By) -> Reply[CodeStory]:
    """The same, for history that the caller has read from its own clone. Nothing is stored."""
    return ok(bench.code_stories.complete(body, by=by))


@routes.get("/works/{work_id}/why")
def explain_work_code(work_id: str, target: Target, bench: Bench, by: By, before: bool = False) -> Reply[CodeStory]:
    """The same, in a work's worktree. With `before`, names and lines are those on the old side of its diff."""
    return ok(bench.code_stories.why_in_work(target, work_id, before=before, by=by))
