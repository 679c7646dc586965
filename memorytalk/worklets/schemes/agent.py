"""Make each known agent a URI scheme, so that `claude:///path` starts it there with our hooks and MCP tools."""

from dataclasses import replace

from memorytalk.agents import LAUNCHED, Agent, Setup
from memorytalk.hook import hook_command
from memorytalk.worklets.machines.machine import Machine
from memorytalk.worklets.schemes import Opening, Program


class AgentScheme:
    def __init__(self, agent: Agent, machine: Machine) -> None:
        self.protocols: tuple[str, ...] = (agent.name,)
        self.description = f"{agent.description}, connected to the team's memory"
        self._agent = agent
        hook = hook_command(str(machine.home), agent.name, python=machine.python, file=str(machine.package / "hook.py"))
        self._setup = Setup(
            environment=machine.environment, folder=machine.home, hook=hook, mcp=machine.mcp, system=machine.system
        )

    def open(self, opening: Opening) -> Program:
        directory = opening.uri.directory(opening.workspace)
        launch = self._agent.launch(replace(self._setup, folder=opening.folder, resume=opening.resume))
        return Program(launch.argv, directory, {**launch.environment, LAUNCHED: self._agent.name}, lingers=False)
