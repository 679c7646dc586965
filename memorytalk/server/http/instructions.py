from pydantic import Field

from memorytalk.app.instruction_lists import InstructionLists
from memorytalk.app.wiring import Workbench
from memorytalk.base.values.instructions import ProjectInstructions, SharingChange
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api", "memories")


def lists_of(bench: Workbench) -> InstructionLists:
    return InstructionLists(bench.memories, bench.instruction_sharing, bench.stores.databases["works"], bench.projects)


class InstructionSettings(Input):
    share_instructions: bool = Field(description="Whether the caller's instructions in this project reach the team")


@routes.get("/projects/{name}/instructions")
def list_instructions(name: str, bench: Bench, by: By) -> Reply[ProjectInstructions]:
    """The newest 500 that the caller may see. `/api/memories?is_instruction=true` pages through all of them."""
    return ok(lists_of(bench).of_project(name, by=by))


@routes.put("/projects/{name}/instructions")
def share_instructions(name: str, body: InstructionSettings, bench: Bench, by: By) -> Reply[SharingChange]:
    """Give or withdraw the caller's own consent. Only a person may."""
    return ok(lists_of(bench).share(name, body.share_instructions, by=by))
