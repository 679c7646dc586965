from memorytalk.api.common import Bench, By, Reply, ok, router
from memorytalk.models.attention import Attention
from memorytalk.models.works import OpenWorklet
from memorytalk.workbench import attention

routes = router("/api", "attention")


@routes.get("/attention")
def read_attention(bench: Bench, by: By) -> Reply[Attention]:
    """What needs the caller: blocked agents, unread news, memories to review, and cards in doubt."""
    return ok(attention.needed_from(bench, by))


@routes.get("/worklets")
def list_open_worklets(bench: Bench) -> Reply[list[OpenWorklet]]:
    """The worklets of every running work, oldest first."""
    return ok(bench.worklets.everywhere())
