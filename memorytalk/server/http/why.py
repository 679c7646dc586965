"""Routes that explain how a card, or some lines of code, came to be as they are.

A card is a statement that the team has agreed on. A work is one task, with a git worktree of its own.
"""

from typing import Annotated

from fastapi import Query

from memorytalk.app.why.cards import Stories
from memorytalk.app.why.code import CodeStories
from memorytalk.base import limits
from memorytalk.base.history.questions import LocalBlame
from memorytalk.base.values.code_stories import CodeStory
from memorytalk.base.values.why import Story
from memorytalk.server.http.common import By, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api", "why")

Target = Annotated[str, Query(max_length=limits.TEXT_CHARACTERS, description="FILE[:LINE[-LINE]], or a commit")]


@routes.get("/why")
def tell_story(path: str, stories: Part[Stories], by: By) -> Reply[Story]:
    """Explain a card: its decisions, disputes, sources, revisions and uses.

    This also works for a card that has been moved or deleted.
    """
    return ok(stories.why(path, by=by))


@routes.get("/why/code")
def explain_code(
    target: Target, code_stories: Part[CodeStories], by: By, project: str | None = None
) -> Reply[CodeStory]:
    """Explain which commits wrote some lines of code, and why.

    With `project`, the lines are those of its default branch on the server.
    """
    return ok(code_stories.why(target, project=project, by=by))


@routes.post("/why/code")
def explain_local_code(body: LocalBlame, code_stories: Part[CodeStories], by: By) -> Reply[CodeStory]:
    """Explain lines of code from history that the caller has read in its own clone.

    Nothing is stored.
    """
    return ok(code_stories.complete(body, by=by))


@routes.get("/works/{work_id}/why")
def explain_work_code(
    work_id: str, target: Target, code_stories: Part[CodeStories], by: By, before: bool = False
) -> Reply[CodeStory]:
    """Explain lines of code in a work's worktree.

    With `before`, file names and line numbers refer to the old side of the work's diff.
    """
    return ok(code_stories.why_in_work(target, work_id, before=before, by=by))
