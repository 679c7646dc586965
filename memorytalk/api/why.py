from memorytalk.api.common import Bench, By, Reply, ok, router
from memorytalk.models.why import Story
from memorytalk.workbench.why import why

routes = router("/api", "why")


@routes.get("/why")
def tell_story(path: str, bench: Bench, by: By) -> Reply[Story]:
    """A card's decisions, disputes, sources, revisions and uses. It may have been moved or deleted."""
    return ok(why(bench, path, by=by))
