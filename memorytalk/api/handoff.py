from pydantic import Field

from memorytalk.api.common import Bench, By, Input, Reply, ok, router
from memorytalk.api.works import WorkId
from memorytalk.models.agents import HandedOff
from memorytalk.workbench.handoff import hand_off

routes = router("/api", "handoff")


class Successor(Input):
    uri: str = Field(description="An agent's URI. With no path, it opens where the previous agent ran")


@routes.post("/works/{work_id}/handoff", status_code=201)
def continue_in_another_agent(work: WorkId, body: Successor, bench: Bench, by: By) -> Reply[HandedOff]:
    """Its first prompt holds the goal, the working notes, the latest rounds and the state of the diff."""
    return ok(hand_off(bench, work, body.uri, by=by))
