"""Routes that list the instructions which people have given agents in a project, and share them with the team."""

from pydantic import Field

from memorytalk.app.memories.instruction_lists import InstructionLists
from memorytalk.base.values.instructions import ProjectInstructions, SharingChange
from memorytalk.base.values.why import Uses
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api", "memories")


class InstructionSettings(Input):
    share_instructions: bool = Field(description="Whether the caller's instructions in this project reach the team")


@routes.get("/projects/{name}/instructions")
def list_instructions(name: str, lists: Part[InstructionLists], by: By) -> Reply[ProjectInstructions]:
    """List a project's instructions.

    The reply has the newest 500 that the caller may see. To page through all of them, use
    `/api/memories?is_instruction=true`.
    """
    return ok(lists.of_project(name, by=by))


@routes.put("/projects/{name}/instructions")
def share_instructions(
    name: str, body: InstructionSettings, lists: Part[InstructionLists], by: By
) -> Reply[SharingChange]:
    """Start or stop sharing the caller's instructions in a project with the team.

    Only a person may do this.
    """
    return ok(lists.share(name, body.share_instructions, by=by))


@routes.get("/memories/{memory_id}/uses")
def list_memory_uses(memory_id: str, lists: Part[InstructionLists], by: By) -> Reply[Uses]:
    """List the works and conversations whose agents were given an instruction, or any other memory.

    A conversation that the caller may not read is only counted.
    """
    return ok(lists.uses(memory_id, by=by))
