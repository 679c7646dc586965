from pydantic import Field

from memorytalk.base.values.instructions import ProjectInstructions, SharingChange
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api", "memories")


class InstructionSettings(Input):
    share_instructions: bool = Field(description="Whether the caller's instructions in this project reach the team")


@routes.get("/projects/{name}/instructions")
def list_instructions(name: str, bench: Bench, by: By) -> Reply[ProjectInstructions]:
    """The newest 500 that the caller may see. `/api/memories?is_instruction=true` pages through all of them."""
    return ok(bench.instruction_lists.of_project(name, by=by))


@routes.put("/projects/{name}/instructions")
def share_instructions(name: str, body: InstructionSettings, bench: Bench, by: By) -> Reply[SharingChange]:
    """Give or withdraw the caller's own consent. Only a person may."""
    return ok(bench.instruction_lists.share(name, body.share_instructions, by=by))
