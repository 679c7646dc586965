"""Type into a worklet's terminal, and read its screen.

A *worklet* is an agent or a shell that runs in tmux for a *work*, which is one task. Each input is noted in the work's
*trace*, the record of what happened in it.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress

from memorytalk.agents import known_agents
from memorytalk.base.actor import Actor
from memorytalk.base.background import NamedLocks
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import typeable
from memorytalk.base.values.works import Delivery, Screen, WorkletState
from memorytalk.errors import Conflict, Gone, Invalid
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.machines.tmux import Pane
from memorytalk.works.tables import WorkletRecord
from memorytalk.works.trace.store import Place, Trace


class Terminals:
    def __init__(self, worklets: Worklets, trace: Trace) -> None:
        self._worklets, self._trace = worklets, trace
        self.tmux_of = worklets.tmux_of
        self._typing = NamedLocks()

    def send(self, work: str, ref: str, text: str, *, submit: bool, paste: bool, by: Actor) -> Delivery:
        """Type `text` into the worklet, and press Enter if `submit` is set."""
        text = typeable(text)
        record, pane = self.live(work, ref)
        state = self._worklets.states.of(record, pane)
        # Record the sender, so that the text is not credited to the worklet's owner. Skip that for a person typing into
        # a shell: the text may be a password, so not even its digest is stored.
        if by.is_agent or (by.name != record.created_by and record.scheme in known_agents()):
            self._trace.senders.note(record.work, text, by=by)
        with self._typing.held(record.id):
            if text:
                # Without bracketed paste, a newline would submit the text and a tab would trigger completion.
                self.tmux_of(record).paste(pane, text, bracketed=paste or "\n" in text or "\t" in text)
            if submit:
                self.tmux_of(record).press(pane, ["Enter"])
        return self._record_input(record, state, "paste" if paste else "text", text, by)

    def press(self, work: str, ref: str, keys: Sequence[str], *, by: Actor) -> Delivery:
        if not keys:
            raise Invalid(Phrase("input.no_key", "No key was given."), hint="Name one, such as Enter, Escape or C-c.")
        record, pane = self.live(work, ref)
        state = self._worklets.states.of(record, pane)
        with self._typing.held(record.id):
            self.tmux_of(record).press(pane, keys)
        return self._record_input(record, state, "keys", " ".join(keys), by)

    def screen(self, work: str, ref: str, *, history: int = 0) -> Screen:
        """Return the worklet's screen, or its last saved screen if the program has ended."""
        with suppress(Gone):
            record, pane = self.live(work, ref)
            text = self.tmux_of(record).screen(pane, history=history)
            return Screen(text=text, state=self._worklets.states.of(record, pane), exit_code=None)
        record = self._worklets.record(work, ref)
        return Screen(text=record.last_screen or "", state="exited", exit_code=record.exit_code)

    def live(self, work: str, ref: str) -> tuple[WorkletRecord, Pane]:
        """Return a running worklet's record and pane. Raise `Gone` if it has ended, and `Conflict` for a web page."""
        record = self._worklets.record(work, ref)
        panes = {} if record.ended_at else self._worklets.panes_now(record)
        record = self._worklets.record(work, ref)  # Read it again, since listing the panes may have recorded an exit.
        if record.cwd is None:
            raise Conflict(
                Phrase("worklet.has_no_terminal", "Worklet {} is a web page, with no terminal.", record.id),
                hint=f"Open {record.url}.",
            )
        if record.id not in panes:
            exit_code_text = "" if record.exit_code is None else f" with code {record.exit_code}"
            raise Gone(
                Phrase("worklet.gone", "Worklet {} is gone: its program has ended{}.", record.id, exit_code_text),
                hint="`memory.talk work screen` shows how, and `memory.talk work resume` starts it again.",
            )
        return record, panes[record.id]

    def _record_input(self, record: WorkletRecord, state: WorkletState, kind: str, text: str, by: Actor) -> Delivery:
        """Record the input's kind and length in the trace. The text is not stored, because it may be a password."""
        input_id = secrets.token_hex(8)
        attributes = {"memorytalk.input.id": input_id, "memorytalk.input.kind": kind}
        self._trace.point(
            Place(record.work, record.id),
            "worklet.input",
            {**attributes, "memorytalk.input.length": len(text)},
            by=by.name,
        )
        if remote := self._worklets.hosts.find(record.host):
            self._worklets.poll_host(remote)  # Refresh, so that a later wait does not see the state before this input.
        return Delivery(input_id=input_id, state=state)
