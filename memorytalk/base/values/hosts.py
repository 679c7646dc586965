"""This value describes a host, which is another machine on which the server runs worklets over SSH.

A worklet is an agent or a shell that is open in a task.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Host:
    name: str
    destination: str
    port: int | None
    reachable: bool
    # Why it is not reachable.
    problem: str | None
    # The agents that were on its PATH when it was last reached.
    agents: list[str]
    open_worklets: int
