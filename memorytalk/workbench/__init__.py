"""The whole core, wired together. Every edge (HTTP, MCP, tests) starts from a `Workbench`."""

from memorytalk.workbench.wiring import Workbench

__all__ = ["Workbench"]
