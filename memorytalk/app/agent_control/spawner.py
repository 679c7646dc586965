"""Create a child work and start its agent, either at once or when the works that it waits on are done.

A work is one task in a tree of tasks. Its agent runs in a worklet, which is a terminal that the server manages.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

import sqlalchemy as sa

from memorytalk.agents import known_agents
from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.background import NamedLocks, in_background
from memorytalk.base.files import write_atomically
from memorytalk.base.masking import MASK, mask
from memorytalk.base.phrases import Phrase
from memorytalk.base.prompts import HOW_TO_END
from memorytalk.base.sql import Database
from memorytalk.base.text import shorten, typeable
from memorytalk.base.values.agents import Spawned
from memorytalk.base.values.works import Work, Worklet
from memorytalk.errors import Conflict, HostUnreachable, MemoryTalkError
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.uris import Uri
from memorytalk.worklets.worktrees.setup import SetUpFailed, WorktreeSetup
from memorytalk.works.changes import could_not_start
from memorytalk.works.dependencies import Dependencies
from memorytalk.works.tables import launches, works
from memorytalk.works.tree import Works


class Spawner:
    def __init__(
        self, db: Database, works: Works, dependencies: Dependencies, worklets: Worklets, worktree_setup: WorktreeSetup
    ) -> None:
        self._db, self._works, self._dependencies, self._worklets = db, works, dependencies, worklets
        self._worktree_setup, self._starting = worktree_setup, NamedLocks()

    def spawn(
        self,
        parent: str,
        uri: str,
        goal: str,
        *,
        prompt: str | None = None,
        after: Sequence[str] = (),
        worktree: bool = False,
        host: str | None = None,
        by: Actor,
    ) -> Spawned:
        """Create a child work, and start `uri` in it or queue the start.

        An invalid request creates no work. If the start fails, the child is archived as dropped, unless only its
        worktree's set-up failed: then the start stays queued.
        """
        directory = self._worklets.validate_uri(uri, worktree=worktree, host=host)
        # If the new worktree needs the project's set-up command, the start is queued. The caller may be an agent, whose
        # tool call would time out while the command runs.
        is_slow = worktree and directory is not None and self._worktree_setup.takes_long(directory)
        with self._works.changing():
            work = self._works.create(goal, parent=parent, by=by)
            prompt = _first_prompt(uri, work, prompt)
            prompt = prompt and self._worklets.relayed(work.id, prompt, by=by)
            self._dependencies.replace(work.id, after)
            is_queued = bool(self._works.get(work.id).waiting_on) or is_slow
            if is_queued:
                self._queue(work.id, uri, prompt, worktree, host, by)
        try:
            worklet = None if is_queued else self._open(work.id, uri, prompt, worktree, host, by)
        except SetUpFailed as error:
            self._queue(work.id, uri, prompt, worktree=True, host=host, by=by)
            self._works.alert(
                work.id, Phrase("news.could_not_start", "could not start: {} {}", error.message, error.hint), by=SYSTEM
            )
            worklet = None
        except MemoryTalkError as error:
            self._works.update(work.id, outcome="dropped", reason=could_not_start(error.message), by=by)
            raise
        return Spawned(**vars(self._works.get(work.id)), worklet=worklet)

    def is_pending(self, work: str) -> bool:
        """Return whether a work's start is queued. Raise `Conflict` if it cannot start until someone intervenes."""
        if self._db.row(launches.select().filter_by(work=work)) is None:
            return False
        if self._worktree_setup.has_failed(work):
            raise Conflict(
                Phrase("start.setup_failed", "Work {} will not start: its set-up failed.", work),
                hint=f"Run `memory.talk work setup {work}`.",
            )
        queued_work = self._works.get(work)
        if (dropped_dependencies := queued_work.waiting_on_dropped) and queued_work.status == "running":
            raise Conflict(
                Phrase(
                    "start.dependency_dropped",
                    "Work {} will not start: it waits on {}, which was dropped.",
                    work,
                    dropped_dependencies[0],
                ),
                hint=f"Reopen that, or choose again with `memory.talk work set {work} --after ID`.",
            )
        return True

    def start_ready(self) -> list[Thread]:
        """Start the queued works that are ready, each on its own thread so that a slow checkout delays no other.

        A work stays queued if its set-up fails or its host is unreachable.
        """
        queued_rows = self._db.rows(sa.select(launches.c.work).join(works).where(works.c.status == "running"))
        ready_works = [
            row.work
            for row in queued_rows
            if not (self._works.get(row.work).waiting_on or self._worktree_setup.has_failed(row.work))
        ]
        return [in_background(f"starting {work}", partial(self._start_once, work)) for work in ready_works]

    def spoil_prompt(self, work: str) -> None:
        """Mark a queued prompt as unusable, because part of it was erased and the rest must not be run."""
        # `_load_prompt` refuses a prompt whose row contains the mask but whose file is missing.
        self._db.execute(launches.update().filter_by(work=work).values(prompt=launches.c.prompt + f" {MASK}"))
        self._prompt_file(work).unlink(missing_ok=True)

    def _queue(self, work: str, uri: str, prompt: str | None, worktree: bool, host: str | None, by: Actor) -> None:
        values = {"work": work, "uri": uri, "worktree": worktree, "host": host, "user": by.name}
        self._db.insert(launches, prompt=self._store_prompt(work, prompt), **values)

    def _open(self, work: str, uri: str, prompt: str | None, worktree: bool, host: str | None, by: Actor) -> Worklet:
        """Open the worklet. The work always gets a worktree if it builds on other works' unmerged changes."""
        if (
            not worktree
            and self._works.get(work).after
            and (directory := self._worklets.validate_uri(uri, worktree=False, host=host))
        ):
            worktree = self._worktree_setup.builds_on_others(work, directory)
        return self._worklets.open(work, uri, prompt=prompt, worktree=worktree, host=host, by=by)

    def _start_once(self, work: str) -> None:
        # If the host is unreachable, the work stays queued until the host is back.
        with self._starting.held(work, wait=False) as has_lock, suppress(HostUnreachable):
            if has_lock and (launch := self._db.row(launches.select().filter_by(work=work))):
                self._start(launch)

    def _start(self, launch: Any) -> None:
        # The worklet may exist already, if the server crashed after starting it but before deleting the queue's row.
        if not any(worklet.uri == launch.uri for worklet in self._worklets.all(launch.work)):
            try:
                self._open(
                    launch.work, launch.uri, self._load_prompt(launch), launch.worktree, launch.host, Actor(launch.user)
                )
            except HostUnreachable:
                raise
            except MemoryTalkError as error:
                self._works.alert(
                    launch.work,
                    Phrase("news.could_not_start", "could not start: {} {}", error.message, error.hint),
                    by=SYSTEM,
                )
                if isinstance(error, SetUpFailed):  # The work starts once its set-up has been run again.
                    return
        self._db.execute(launches.delete().filter_by(work=launch.work))
        self._prompt_file(launch.work).unlink(missing_ok=True)

    def _store_prompt(self, work: str, prompt: str | None) -> str | None:
        """Return the form of a prompt to store in the queue's row.

        A secret could linger in a database's files after its row is deleted, so a prompt with a secret is saved in a
        file of its own. The row then has a masked copy, and the mask tells `_load_prompt` to read the file.
        """
        if not prompt or ((masked := mask(prompt)) == prompt and MASK not in prompt):
            return prompt
        write_atomically(self._prompt_file(work), prompt)
        return masked if MASK in masked else f"{masked} {MASK}"

    def _load_prompt(self, launch: Any) -> str | None:
        """Return a queued prompt exactly as it was given. Raise `Conflict` if only its masked copy remains."""
        prompt: str | None = launch.prompt
        if MASK not in (prompt or ""):
            return prompt
        with suppress(FileNotFoundError):
            return self._prompt_file(launch.work).read_text(encoding="utf-8")
        raise Conflict(
            Phrase(
                "start.prompt_lost",
                "Its prompt held a secret, which is no longer stored. The rest was: {}",
                shorten(launch.prompt, 2000),
            ),
            hint=f"Give it again with `memory.talk work attach {launch.work} {launch.uri} --prompt TEXT`.",
        )

    def _prompt_file(self, work: str) -> Path:
        return self._worklets.hosts.local.folder_of("launches") / work


def _first_prompt(uri: str, work: Work, prompt: str | None) -> str | None:
    if Uri.parse(uri).scheme in known_agents():
        return typeable(f"{(prompt or '').strip() or work.goal}\n\n{HOW_TO_END}")
    return typeable(prompt) if prompt else prompt
