"""Poll each remote host for its worklets' states, transcripts and missed hooks, and reconnect when a link is lost.

A host is a machine on which the server runs worklets (agents and shells) over SSH. Each host has its own thread, so
that a host which hangs delays nothing else.
"""

import time
from contextlib import suppress
from functools import partial

from memorytalk.app.agent_control.registry import Registry
from memorytalk.base.background import Job
from memorytalk.errors import Gone, HostUnreachable
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.worklets.machines.remote_host import RemoteHost
from memorytalk.works.trace.conversations import Conversations

_POLL_SECONDS = 0.5
# A host with no worklets is polled less often, since the poll then only checks that the link is alive.
_IDLE_POLL_SECONDS = 5.0


class HostWatcher:
    def __init__(self, hosts: Hosts, worklets: Worklets, registry: Registry, conversations: Conversations) -> None:
        self._hosts, self._worklets, self._states = hosts, worklets, worklets.states
        self._registry, self._conversations = registry, conversations
        self._jobs: dict[RemoteHost, Job] = {}
        self._polled_at: dict[str, float] = {}

    def assign(self) -> None:
        """Start a job for each new host, and stop the jobs of hosts that were removed."""
        remotes = set(self._hosts.remotes())
        for remote in self._jobs.keys() - remotes:
            self._jobs.pop(remote).stop()
        for remote in remotes - self._jobs.keys():
            job = partial(self.check_host, remote)
            self._jobs[remote] = Job(f"host {remote.name}", job, self._states.hook_fired, rest=1, every=_POLL_SECONDS)
            self._jobs[remote].start()

    def stop(self) -> None:
        self._hosts.close()  # Close the links first, so that no job is left waiting for a host's answer.
        for job in list(self._jobs.values()):
            job.stop()

    def check_host(self, remote: RemoteHost) -> None:
        """Reconnect to a host if necessary, and poll it if a poll is due."""
        if not remote.is_reachable:
            for record in self._worklets.running_on(remote.name):
                self._states.reset_observed_state(record.id)
            self._worklets.poll_host(remote)  # This revokes archived works' keys even while the link is down.
            remote.reconnect_if_due()
            if remote.is_reachable:
                self._hosts.changed.fire()
        is_due = time.monotonic() > self._polled_at.get(remote.name, 0) + _IDLE_POLL_SECONDS
        # Poll at once if the host has panes, if its panes are unknown (None), or if transcripts are being copied.
        if is_due or remote.panes != {} or remote.mirror.worklets():
            with suppress(HostUnreachable):
                self._poll(remote)
            self._polled_at[remote.name] = time.monotonic()

    def _poll(self, remote: RemoteHost) -> None:
        for saved_call, written_ns in remote.missed_hooks():
            self._registry.replay(saved_call, host=remote.name, at_ns=written_ns)
        panes = self._worklets.poll_host(remote)
        for record in self._worklets.running_on(remote.name):
            if pane := panes.get(record.id):
                # Fetch the transcript first, since a caller who sees the agent idle will ask for its answer next.
                with suppress(Gone), self._states.observing(record, pane):
                    remote.fetch(record.id)
        self._worklets.fetch_commands(remote)
        self._drop_ended_copies(remote)

    def _drop_ended_copies(self, remote: RemoteHost) -> None:
        """Delete the local copies of ended worklets' transcripts, once they have been read to the end."""
        with remote.lock:
            running_ids = {record.id for record in self._worklets.running_on(remote.name)}
            for worklet in set(remote.mirror.worklets()) - running_ids:
                remote.fetch(worklet)
                if self._conversations.read_to_end(remote.mirror.folder_of(worklet)):
                    remote.mirror.drop(worklet)
