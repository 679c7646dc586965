"""`Client.instructions` lists a project's instructions, and sets whether the caller's own are shared.

An instruction is something that a person told an agent to do from now on, such as "use pnpm".
"""

from dataclasses import dataclass

from memorytalk.base.values.instructions import ProjectInstructions, SharingChange
from memorytalk.client.connection import Connection, encoded


@dataclass(frozen=True)
class InstructionsClient:
    _api: Connection

    def of_project(self, project: str) -> ProjectInstructions:
        return self._api.get(ProjectInstructions, f"/projects/{encoded(project)}/instructions")

    def share(self, project: str, on: bool = True) -> SharingChange:
        """Start sharing the caller's instructions in a project with the team, or stop if `on` is false."""
        return self._api.send(SharingChange, "PUT", f"/projects/{encoded(project)}/instructions", share_instructions=on)
