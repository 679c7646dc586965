from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.recall import BriefItem
from memorytalk.base.values.works import Delivery, Work, Worklet, WorkletState, WorkStatus

ReceiptKind = Literal["brief", "prompt", "correction", "file", "message", "tool", "refusal", "history"]


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """One injection: what an agent was given, and when."""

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
        """A subagent's receipts are under `CONVERSATION/SUBAGENT`."""
        return self.conversation.partition("/")[0]


@dataclass(frozen=True, kw_only=True)
class Spawned(Work):
    """`worklet` is None while the work waits on others."""

    worklet: Worklet | None


@dataclass(frozen=True, kw_only=True)
class HandedOff:
    """`previous` is the work's latest agent before this one. It is left as it is."""

    worklet: Worklet
    previous: Worklet | None


@dataclass(frozen=True, kw_only=True)
class Waited:
    """`settled` is False when the time ran out. `state` is that of the worklet which most needs attention."""

    settled: bool
    state: WorkletState | None
    status: WorkStatus
    worklets: list[Worklet]


@dataclass(frozen=True, kw_only=True)
class Sent(Delivery):
    """`confirmed` is True when an agent's own hook has reported the prompt."""

    confirmed: bool
