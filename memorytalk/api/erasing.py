from memorytalk.api.common import Bench, By, Input, Reply, ok, router
from memorytalk.models.erasing import Erasure
from memorytalk.workbench.erasing import erase

routes = router("/api", "erase")


class UnwantedText(Input):
    text: str
    dry_run: bool = False


@routes.post("/erase")
def erase_text(body: UnwantedText, bench: Bench, by: By) -> Reply[Erasure]:
    """Take a text out of all that the caller may see, except git. With `dry_run`, only say where it is. For people."""
    return ok(erase(bench, body.text, dry_run=body.dry_run, by=by))
