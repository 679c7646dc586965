"""A child work with its own agent, which starts at once, or when what the work waits on is done."""

import threading
from collections.abc import Sequence

from memorytalk.actor import SYSTEM, Actor
from memorytalk.agents import known_agents
from memorytalk.errors import MemoryTalkError
from memorytalk.models.agents import Spawned
from memorytalk.models.works import Work
from memorytalk.records import Database
from memorytalk.text import typeable
from memorytalk.worklets.uris import Uri
from memorytalk.works.dependencies import Dependencies
from memorytalk.works.tables import launches, works
from memorytalk.works.tree import Works
from memorytalk.works.worklets import Worklets

_HOW_TO_END = "When this is done, or cannot be, call the memory_talk `finish` tool with the outcome and a summary."


class Spawner:
    def __init__(self, db: Database, works: Works, dependencies: Dependencies, worklets: Worklets) -> None:
        self._db, self._works, self._dependencies, self._worklets = db, works, dependencies, worklets
        self._lock = threading.Lock()

    def spawn(
        self,
        parent: str,
        uri: str,
        goal: str,
        *,
        prompt: str | None = None,
        after: Sequence[str] = (),
        worktree: bool = False,
        by: Actor,
    ) -> Spawned:
        """A refusal leaves no work behind."""
        self._worklets.rehearse(uri, worktree=worktree)
        with self._lock:
            with self._works.changing():
                work = self._works.create(goal, parent=parent, by=by)
                prompt = _first_prompt(uri, work, prompt)
                self._dependencies.replace(work.id, after)
                if waits := self._dependencies.waiting_on(work.id):
                    values = {"work": work.id, "uri": uri, "prompt": prompt, "worktree": worktree, "user": by.name}
                    self._db.execute(launches.insert().values(values))
            worklet = None if waits else self._worklets.open(work.id, uri, prompt=prompt, worktree=worktree, by=by)
        return Spawned(**vars(self._works.get(work.id)), worklet=worklet)

    def is_pending(self, work: str) -> bool:
        return self._db.row(launches.select().filter_by(work=work)) is not None

    def start_ready(self) -> None:
        with self._lock:
            for launch in self._db.rows(launches.select().join(works).order_by(works.c.number)):
                work = self._works.get(launch.work)
                if work.status != "running" or work.waiting_on:
                    continue
                # A crash may have come after the start and before the row was removed.
                if not any(worklet.uri == launch.uri for worklet in self._worklets.all(work.id)):
                    try:
                        by = Actor(launch.user)
                        self._worklets.open(work.id, launch.uri, prompt=launch.prompt, worktree=launch.worktree, by=by)
                    except MemoryTalkError as error:
                        self._works.report(work.id, f"could not start: {error.message} {error.hint}", by=SYSTEM)
                self._db.execute(launches.delete().filter_by(work=work.id))


def _first_prompt(uri: str, work: Work, given: str | None) -> str | None:
    if Uri.parse(uri).scheme in known_agents():
        return typeable(f"{(given or '').strip() or work.goal}\n\n{_HOW_TO_END}")
    return given and typeable(given)
