"""Watch all worklets from one polling loop, so that none needs a process or a thread of its own.

A worklet is an agent or a shell that runs in tmux for a work, which is one task. News is what arrives in a work's
inbox.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from memorytalk.agents import known_agents
from memorytalk.app.agent_control.driver import Driver
from memorytalk.app.agent_control.registry import Registry
from memorytalk.app.agent_control.wakeups import Wakeups
from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.background import Signal, in_background
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.agents import Waited
from memorytalk.base.values.works import WorkletState
from memorytalk.errors import Blocked, Busy, CutOff, Gone, HostUnreachable, NotFound, PlatformFailure, TooLarge
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.machines.tmux import Pane
from memorytalk.works.tables import WorkletRecord
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.tree import Works

log = logging.getLogger(__name__)

_PERSON_TYPING_SECONDS = 30
# After these errors, typing the text again could deliver it twice, or would only be refused again.
_NOT_TO_RETRY = (CutOff, PlatformFailure, TooLarge)
_BY_URGENCY: tuple[WorkletState, ...] = ("blocked", "unreachable", "busy", "starting", "idle", "exited")


class Watcher:
    def __init__(
        self,
        works: Works,
        worklets: Worklets,
        conversations: Conversations,
        registry: Registry,
        driver: Driver,
        wakeups: Wakeups,
    ) -> None:
        self._works, self._worklets, self._states, self._conversations = works, worklets, worklets.states, conversations
        self._registry, self._driver, self._wakeups = registry, driver, wakeups
        self._typing_in: set[str] = set()
        self.polled = Signal()

    def poll(self) -> None:
        """Replay missed hooks, read transcripts, and type first prompts and news into idle agents.

        Panes and screens are read only when there is something to type.
        """
        self._registry.replay_missed()
        self._conversations.catch_up()
        running = [record for record in self._worklets.running() if record.work not in self._typing_in]
        works_to_wake = self._wakeups.due([record.work for record in running if _can_be_woken(record)])
        if works_to_wake or any(record.prompt_pending for record in running):
            live_worklets = self._worklets.live()
            for record, pane in live_worklets:
                if record.prompt_pending:
                    self._when_idle(record, pane, self._type_first_prompt)
            for record, pane in live_worklets:
                # Skip a terminal that a person has just used, or our text could be mixed into what they are typing.
                is_unattended = time.time() - (pane.person_at or 0) > _PERSON_TYPING_SECONDS
                if record.work in works_to_wake and _can_be_woken(record) and is_unattended:
                    self._when_idle(record, pane, self._wake)
        self.polled.fire()

    def wait_status(self, work: str, ref: str | None, *, launch_pending: bool) -> Waited:
        """Return the state of the worklet `ref`, or else of the work's agents, or else of its other worklets.

        Of several states, the most urgent is returned. `settled` means that a caller can stop waiting: either the work
        is archived, or that state is neither busy nor starting and no launch is pending.
        """
        worklets = [self._worklets.get(work, ref)] if ref else self._worklets.all(work)
        worklets = [worklet for worklet in worklets if worklet.scheme in known_agents()] or worklets
        state = min((worklet.state for worklet in worklets), key=_BY_URGENCY.index, default=None)
        status = self._works.get(work).status
        settled = status == "archived" or (state not in ("busy", "starting") and not launch_pending)
        return Waited(settled=settled, state=state, status=status, worklets=worklets)

    def _when_idle(self, record: WorkletRecord, pane: Pane, job: Callable[[WorkletRecord], None]) -> None:
        """Run `job` if the agent is idle. Typing takes seconds, so it runs on its own thread."""

        def run() -> None:
            try:
                with suppress(Busy, Blocked, Gone, HostUnreachable, NotFound):  # The next poll tries again.
                    job(self._worklets.record(record.work, record.id))
            finally:
                self._typing_in.discard(record.work)

        with suppress(Gone):
            if record.work not in self._typing_in and self._states.last_known(record, pane) == "idle":
                self._typing_in.add(record.work)
                in_background(f"typing into {record.id}", run)

    def _type_first_prompt(self, record: WorkletRecord) -> None:
        try:
            if prompt := self._worklets.first_prompt(record):
                self._driver.send(record.work, record.id, prompt, by=Actor(record.created_by))
        except _NOT_TO_RETRY as error:
            self._works.alert(
                record.work,
                Phrase("news.first_prompt_lost", "its first prompt may not have arrived: {}", error.message),
                by=SYSTEM,
            )
        self._worklets.drop_first_prompt(record)

    def _wake(self, record: WorkletRecord) -> None:
        if news := self._wakeups.compose(record.work):
            try:
                self._driver.send(record.work, record.id, news.text, by=SYSTEM)
            except _NOT_TO_RETRY as error:
                log.warning("Waking is unconfirmed: %s", error.message)
            self._wakeups.woke(record.work, news)


def _can_be_woken(record: WorkletRecord) -> bool:
    return record.scheme in known_agents() and not record.prompt_pending
