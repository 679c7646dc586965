"""Hand part of a work to a child work with its own agent, wait for it, and finish it.

A work is one task in a tree of tasks, and a worklet is an agent or a shell that runs in it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from memorytalk.agents import known_agents
from memorytalk.app.agent_control.spawner import Spawner
from memorytalk.app.agent_control.watcher import Watcher
from memorytalk.app.descriptions import work_line
from memorytalk.app.works.actions import WorkActions
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.base.actor import Actor
from memorytalk.base.background import Signal
from memorytalk.base.text import shorten
from memorytalk.base.values.agents import Spawned, Waited
from memorytalk.base.values.works import Outcome, Work
from memorytalk.errors import Forbidden, Invalid
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class Delegation:
    _works: Works
    _worklets: Worklets
    _spawner: Spawner
    _watcher: Watcher
    _inboxes: Inboxes
    _work_actions: WorkActions

    def spawn_agent(
        self,
        parent: str,
        goal: str,
        *,
        agent: str | None,
        directory: str | None,
        prompt: str | None,
        after: Sequence[str],
        worktree: bool,
        by: Actor,
    ) -> Spawned:
        """Start an agent in a new child work, on the caller's host. `agent` and `directory` default to the caller's."""
        caller = self._worklets.record(parent, by.worklet) if by.worklet else None
        agent = agent or (caller.scheme if caller else "")
        # Any other scheme would run as a command, and no person confirms what an agent spawns.
        if agent not in (agents := known_agents()):
            cause = f"{shorten(agent)!r} is not an agent." if agent else "No agent is named."
            raise Invalid(cause, hint=f"Set `agent` to one of: {', '.join(agents)}.")
        uri = f"{agent}://{quote(_start_directory(directory, caller.cwd if caller else by.directory))}"
        host = caller.host if caller else None
        return self._spawner.spawn(parent, uri, goal, prompt=prompt, after=after, worktree=worktree, host=host, by=by)

    @property
    def agents_checked(self) -> Signal:
        """Return the signal that fires whenever the result of `agent_states` may have changed."""
        return self._watcher.polled

    def agent_states(self, work: str, worklet: str | None) -> Waited:
        """Return the state of one worklet, or of all the work's agents, counting one that has yet to start."""
        return self._watcher.wait_status(work, worklet, launch_pending=not worklet and self._spawner.is_pending(work))

    def is_wait_over(self, own: str, awaited: Sequence[str]) -> bool:
        """Return whether all the awaited works are archived, or the work `own` has unread news."""
        statuses = {self._works.get(work).status for work in awaited}
        return statuses == {"archived"} or bool(self._inboxes.read(own, unread=True, limit=1))

    def describe(self, work: str) -> str:
        """Return one line with a work's id, state and goal."""
        return work_line(self._worklets, self._works.get(work))

    def finish(self, own: str, work: str | None, outcome: Outcome, summary: str, *, by: Actor) -> Work:
        """Archive the caller's work `own`, or else `work`, which must be below it."""
        work_to_finish = self._works.get(work or own)
        if own not in (each.id for each in (work_to_finish, *self._works.ancestors(work_to_finish))):
            raise Forbidden(
                f"Work {work_to_finish.id} is not yours, nor below yours.", hint="Use `tell` to ask it to finish."
            )
        self._works.running(work_to_finish.id)  # This raises if the work is already archived.
        return self._work_actions.update(work_to_finish.id, outcome=outcome, answer=summary, by=by)


def _start_directory(directory: str | None, callers_directory: str | None) -> str:
    """Resolve a relative directory against the caller's own. An empty result means the workspace."""
    if directory and callers_directory and not directory.startswith("~"):
        return str(Path(callers_directory, directory))
    return directory or callers_directory or ""
