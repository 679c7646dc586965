"""Looking after the hosts, on a thread each: one that hangs must hold up nothing else."""

import time
from contextlib import suppress
from functools import partial

from memorytalk.background import Chore
from memorytalk.errors import Gone, HostUnreachable
from memorytalk.supervision.hooks import Hooks
from memorytalk.trace.conversations import Conversations
from memorytalk.worklets.outpost import Outpost
from memorytalk.works.hosts import Hosts
from memorytalk.works.worklets import Worklets

_LOOK_SECONDS = 0.5
# With no worklet there, a look only tells both ends that the link holds.
_IDLE_LOOK_SECONDS = 5.0


class Outposts:
    def __init__(self, hosts: Hosts, worklets: Worklets, hooks: Hooks, conversations: Conversations) -> None:
        self._hosts, self._worklets, self._states = hosts, worklets, worklets.states
        self._hooks, self._conversations = hooks, conversations
        self._chores: dict[Outpost, Chore] = {}
        self._looked_at: dict[str, float] = {}

    def assign(self) -> None:
        """Give each host its chore."""
        present = set(self._hosts.outposts())
        for outpost in self._chores.keys() - present:
            self._chores.pop(outpost).stop()
        for outpost in present - self._chores.keys():
            job = partial(self.tend, outpost)
            self._chores[outpost] = Chore(
                f"host {outpost.name}", job, self._states.stirred, rest=1, every=_LOOK_SECONDS
            )
            self._chores[outpost].start()

    def stop(self) -> None:
        self._hosts.close()  # First, so that no chore is left waiting for an answer.
        for chore in list(self._chores.values()):
            chore.stop()

    def tend(self, outpost: Outpost) -> None:
        if not outpost.is_reachable:
            for record in self._worklets.running_on(outpost.name):
                self._states.lose_sight(record.id)
            self._worklets.look_at(outpost)  # An archived work's keys do not wait for the link.
            outpost.reconnect_if_due()
            if outpost.is_reachable:
                self._hosts.changed.fire()
        is_due = time.monotonic() > self._looked_at.get(outpost.name, 0) + _IDLE_LOOK_SECONDS
        if is_due or outpost.panes != {} or outpost.mirror.worklets():
            with suppress(HostUnreachable):
                self._look(outpost)
            self._looked_at[outpost.name] = time.monotonic()

    def _look(self, outpost: Outpost) -> None:
        for note in outpost.missed_hooks():
            self._hooks.replay(note, host=outpost.name)
        panes = self._worklets.look_at(outpost)
        for record in self._worklets.running_on(outpost.name):
            if pane := panes.get(record.id):
                # Whoever is told that it is idle will ask for its answer next.
                with suppress(Gone), self._states.observing(record, pane):
                    outpost.fetch(record.id)
        self._worklets.fetch_commands(outpost)
        self._drop_ended_copies(outpost)

    def _drop_ended_copies(self, outpost: Outpost) -> None:
        with outpost.lock:
            running = {record.id for record in self._worklets.running_on(outpost.name)}
            for worklet in set(outpost.mirror.worklets()) - running:
                outpost.fetch(worklet)
                self._conversations.rounds(worklet, limit=1)  # Reading stores what is new.
                outpost.mirror.drop(worklet)
