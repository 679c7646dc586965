"""These values describe what agents were given, and the results of spawning, prompting and waiting for them.

An agent is "given" an item, such as a card or a memory, when the text is put into its context. A work is one task, and
a worklet is an agent or a shell that is open in a work.
"""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.recall import BriefItem
from memorytalk.base.values.works import Delivery, Work, Worklet, WorkletState, WorkStatus

ReceiptKind = Literal["brief", "prompt", "correction", "file", "message", "tool", "refusal", "history"]


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """A receipt records which items an agent was given at one time."""

    id: int
    agent: str
    conversation: str
    work: str | None
    worklet: str | None
    user: str
    ts: str
    kind: ReceiptKind
    tokens: int
    items: list[BriefItem]
    project: str | None = None

    @property
    def main_conversation(self) -> str:
        """Return the main conversation's id. A subagent's receipts are stored under `CONVERSATION/SUBAGENT`."""
        return self.conversation.partition("/")[0]


@dataclass(frozen=True, kw_only=True)
class Spawned(Work):
    """A work was created for a new agent. `worklet` is null while the work waits for its dependencies."""

    worklet: Worklet | None


@dataclass(frozen=True, kw_only=True)
class HandedOff:
    """A work was handed to a new agent in `worklet`. `previous` is the agent before it, which is left as it is."""

    worklet: Worklet
    previous: Worklet | None


@dataclass(frozen=True, kw_only=True)
class Waited:
    """A wait for a work has ended.

    `settled` is false if the wait timed out. `state` is the state of the worklet that most needs attention.
    """

    settled: bool
    state: WorkletState | None
    status: WorkStatus
    worklets: list[Worklet]


@dataclass(frozen=True, kw_only=True)
class Sent(Delivery):
    """A prompt was sent to a worklet. `confirmed` is true if the agent's own hook has reported receiving it."""

    confirmed: bool
