"""Run `meta sync`: fetch from a git remote, merge what is new, and push the result.

The metas are the team's knowledge, stored in git, and a home is one installation of memory.talk. Each layer (type of
object) has a branch, and the branch `stack` combines them. An incoming file that fails validation is *held back*: it
remains on the remote, but does not enter this home.
"""

import logging
import random
import threading
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import pygit2
from pygit2 import Oid
from pygit2.enums import RepositoryOpenFlag

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.git import WHOLE_REPOSITORY_SECONDS
from memorytalk.base.permissions import Permission, require
from memorytalk.base.settings import Settings
from memorytalk.base.values.sync import HeldBack, SyncInfo, SyncReport
from memorytalk.errors import Busy, Invalid, MemoryTalkError, PlatformFailure
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import ORIGIN
from memorytalk.knowledge.metas.repository import STACK
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.graph import RESTORE_HELD_BACK, CommitGraph
from memorytalk.knowledge.metas.sync.intake import Branches, Intake
from memorytalk.knowledge.metas.sync.ledger import Ledger
from memorytalk.knowledge.metas.sync.raw_trees import compare, with_entries
from memorytalk.knowledge.metas.sync.remote import Remote, checked_remote, without_credentials

log = logging.getLogger(__name__)

_REMOTE_KEY = "memorytalk.remote"
# This git config key is set in a restored or copied home. It stops scheduled syncs until someone syncs by hand, so that
# the copy does not push to the original's remote unasked.
PAUSED = "memorytalk.paused"
_FETCHED_REFS = "refs/memorytalk/fetched/"
_IMPORTED_REFS = "refs/memorytalk/taken-in/"
_ATTEMPTS = 8


class Sync:
    """Sync one home's metas, on request or on a schedule, and remember the last outcome."""

    def __init__(self, metas: Metas, settings: Settings) -> None:
        self._metas, self._repository, self._environment = metas, metas.repository, settings.environment
        self.every_seconds = settings.number("SYNC_SECONDS", 0)
        self._timeout = settings.number("SYNC_TIMEOUT", 120, least=1)
        self._lock = threading.Lock()
        self._last = SyncInfo(remote=None, every_seconds=self.every_seconds)

    def run(
        self, remote: str | None = None, *, directory: Path | None = None, remember: bool = False, by: Actor
    ) -> SyncReport:
        """Sync with a remote, by default the saved one. A relative path is resolved against `directory`."""
        require(by, Permission.SYNC if remote is None else Permission.NAME_SYNC_REMOTE)
        location = self._saved_remote() if remote is None else self._locate(checked_remote(remote), directory)
        if location is None:
            raise Invalid("This home has no remote yet.", hint="Name one: `memory.talk meta sync URL`.")
        with self._lock:
            try:
                report = self._exchange(Remote(self._git.path, location, self._environment, self._timeout), by)
            except MemoryTalkError as error:
                self._last = replace(self._last, date=timestamp(), report=None, error=error.message)
                raise
            report = replace(report, unfit=self._metas.catalog.unfit())
            self._last = replace(self._last, date=timestamp(), report=report, error=None)
            if remember or self._saved_remote() is None:
                self._git.config[_REMOTE_KEY] = location
            if PAUSED in self._git.config:
                del self._git.config[PAUSED]
        return report

    def take_in(self, git_dir: Path, *, by: Actor, merging: AbstractContextManager[None] | None = None) -> SyncReport:
        """Import the metas of a repository on this machine, without pushing to it or saving it as the remote.

        The `merging` context is entered around the merge, inside the sync lock. That context may therefore take the
        repository's writer lock, which must always be taken after the sync lock.
        """
        source = Remote(self._git.path, str(git_dir.absolute()), self._environment, WHOLE_REPOSITORY_SECONDS)
        with self._lock:
            theirs = source.fetch(_IMPORTED_REFS)
            with merging or nullcontext():
                report = self._merge(source, theirs, by, is_import=True)
        return replace(report, unfit=self._metas.catalog.unfit())

    def on_interval(self) -> None:
        """Run a scheduled sync, if one is configured. A failure is reported by `info`, and retried at the next run."""
        if self.every_seconds and self._saved_remote() and PAUSED not in self._git.config:
            try:
                self.run(by=SYSTEM)
            except MemoryTalkError as error:
                log.warning("Sync failed (%s); `memory.talk meta sync` says why", error.code)

    def info(self) -> SyncInfo:
        remote = self._saved_remote()
        return replace(self._last, remote=remote and without_credentials(remote))

    def held_back(self) -> list[HeldBack]:
        """Return the commits whose changes were refused in whole or in part, newest first."""
        return list(Ledger.load(self._git.path).held_back.values())[::-1]

    @property
    def _git(self) -> pygit2.Repository:
        return self._repository.git

    def _saved_remote(self) -> str | None:
        if _REMOTE_KEY in (config := self._git.config):
            return str(config[_REMOTE_KEY])
        return "origin" if "remote.origin.url" in config else None

    def _locate(self, remote: str, directory: Path | None) -> str:
        """Interpret a remote as git does: as a remote's name, a URL or `host:path`, and otherwise as a local path."""
        if remote in self._git.remotes.names() or ":" in remote.partition("/")[0]:
            return remote
        path = Path(remote).expanduser()
        if not path.is_absolute() and directory is None:
            raise Invalid(f"There is no remote named {remote!r}.", hint="Give a URL, or a whole path on the server.")
        return str(((directory or Path()) / path).resolve())

    def _exchange(self, remote: Remote, by: Actor) -> SyncReport:
        """Fetch, merge and push, and retry if another home pushed in between."""
        total = SyncReport(remote=str(remote))
        for attempt in range(_ATTEMPTS):
            time.sleep(random.uniform(0, attempt / 10))  # Jitter stops racing homes from retrying in step.
            theirs = remote.fetch(_FETCHED_REFS)
            with self._repository.writer:
                report = self._merge(remote, theirs, by)
                ours = self._outgoing(theirs)
            total = replace(
                total,
                merged=total.merged + report.merged,
                clashes=total.clashes + report.clashes,
                held_back=total.held_back + report.held_back,
            )
            if not self._needs_push(ours, theirs):
                return total
            if remote.push(ours):
                _check_out_stack_by_default(remote.location)
                return replace(total, pushed=True)
        raise Busy(f"{remote} changed, or was locked, at each try to push.", hint="Nothing is lost. Sync again.")

    def _merge(self, remote: Remote, theirs: Branches, by: Actor, *, is_import: bool = False) -> SyncReport:
        with self._repository.writer:
            try:
                return Intake(self._metas, theirs, by, is_import=is_import).run(str(remote))
            except (OSError, pygit2.GitError) as error:
                raise PlatformFailure(
                    f"Cannot merge {remote}: {error}.", hint="Nothing is lost. Check the disk, then sync again."
                ) from error

    def _outgoing(self, theirs: Branches) -> Branches:
        """Return the branch tips to push. The remote's held-back files are added, so that the push deletes none."""
        ledger, graph = Ledger.load(self._git.path), CommitGraph(self._git)

        def with_held_files(layer: str, ours: Oid, their_tip: Oid | None) -> Oid:
            if not (their_tip and ledger.held_files):
                return ours
            differing = compare(self._git, graph[ours].tree_id, graph[their_tip].tree_id)
            if not (held_entries := {file: entry for file, entry in differing if entry and ledger.holds(file, entry)}):
                return ours
            if (tree := with_entries(self._git, graph[ours].tree_id, held_entries)) == graph[their_tip].tree_id:
                return their_tip
            return self._repository.write(CommitMessage(layer, RESTORE_HELD_BACK), SYSTEM, graph.files(tree), [ours])

        tips = {layer: self._repository.layer_tip(layer) for layer in self._metas.layers.known}
        return Branches(
            with_held_files(ORIGIN, self._repository.head.commit, theirs.stack),
            {layer: with_held_files(layer, tip, theirs.layers.get(layer)) for layer, tip in tips.items()},
        )

    def _needs_push(self, ours: Branches, theirs: Branches) -> bool:
        """Return whether we have anything to push.

        `stack` is compared by its tree. Every merge adds commits to it, so comparing commits would make two homes push
        to each other for ever.
        """
        our_tree, their_tree = (
            self._repository.snapshot(stack).tree.id if stack else None for stack in (ours.stack, theirs.stack)
        )
        return our_tree != their_tree or any(theirs.layers.get(layer) != tip for layer, tip in ours.layers.items())


def _check_out_stack_by_default(location: str) -> None:
    """Point the HEAD of a new, local bare repository at `stack`, because by default it names a missing branch."""
    if (path := location.removeprefix("file://")).startswith("/"):
        with suppress(pygit2.GitError, OSError):
            git = pygit2.Repository(path, RepositoryOpenFlag.NO_SEARCH)
            if git.is_bare and git.head_is_unborn:
                git.set_head(STACK)
