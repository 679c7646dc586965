"""Run a project's check command on a work's files, or on the result of merging them.

A *work* is one task, and its *worklets* are the agents and shells that run for it.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from memorytalk.base.actor import Actor
from memorytalk.base.background import NamedLocks
from memorytalk.base.git import Git
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.delivery import Run, RunKind
from memorytalk.errors import NotFound
from memorytalk.worklets.worktrees import submodules
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.layout import main_checkout
from memorytalk.worklets.worktrees.runs import CHECKS, Runs
from memorytalk.worklets.worktrees.setup import WorktreeSetup
from memorytalk.worklets.worktrees.snapshots import snapshot
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects


@dataclass(frozen=True)
class Checker:
    _worktrees: Worktrees
    _projects: Projects
    _worktree_setup: WorktreeSetup
    _runs: Runs
    _scratch: Path
    _locks: NamedLocks = field(default_factory=NamedLocks)

    def place_of(self, work: str) -> tuple[str, Path] | None:
        """Return the check command and the folder to run it in, or None if the work lacks either.

        The folder is the work's worktree, or else the checkout in which its worklets run.
        """
        if worktree := self._worktrees.find(work):
            command = self.command_for(worktree)
            return (command, self._worktrees.get_own(work).path) if command and worktree.exists else None
        for project, directory in self._projects.directories_of(work):
            if (command := self._projects.get(project).check) and (folder := main_checkout(Path(directory))):
                return command, folder
        return None

    def command_for(self, worktree: Worktree) -> str:
        return self._projects.get(self._projects.at(worktree.repository)).check

    def current(self, work: str) -> Run | None:
        """Return the latest check, if neither the command nor the files have changed since it ran."""
        if self._worktrees.is_incomplete(work):
            return None
        place, run = self.place_of(work), self._runs.latest(work, CHECKS)
        if not (place and run):
            return None
        command, folder = place
        return run if (run.command, run.tree) == (command, _tree_of(folder)) else None

    def run(self, work: str, kind: RunKind = "check", *, by: Actor) -> Run:
        if (place := self.place_of(work)) is None:
            hint = "Set one with `memory.talk project set NAME --check CMD`, and open a worklet in that project."
            raise NotFound(
                Phrase(
                    "finish.no_check", "Work {} has no check to run, or no folder on this machine to run it in.", work
                ),
                hint=hint,
            )
        command, folder = place
        with self._locks.held(work), self._runs.recording(work, kind, command, tree=_tree_of(folder), by=by) as running:
            running.shell(command, folder)
        return self._runs.get(running.id)

    def check_merged(self, work: str, commit: str, *, rerun: bool, stop: Event, by: Actor) -> Run:
        """Run the check on a merged commit, in a fresh checkout.

        A pass in the work's worktree is not enough, because it may depend on ignored files, which are not merged. If
        the latest check was a merge check that failed with the same command and content, it is returned instead, unless
        `rerun` is set.
        """
        worktree = self._worktrees.get_own(work)
        command = self.command_for(worktree)
        tree = Git(worktree.repository).run("rev-parse", f"{commit}^{{tree}}")
        latest = self._runs.latest(work, CHECKS)
        if (
            latest
            and not rerun
            and (latest.kind, latest.status, latest.command, latest.tree) == ("merge", "failed", command, tree)
        ):
            return latest
        with (
            self._runs.recording(work, "merge", command, tree=tree, stop=stop, by=by) as running,
            self._temporary_checkout(worktree, commit) as folder,
        ):
            self._worktree_setup.populate(worktree, folder, running)
            running.shell(command, folder)
        return self._runs.get(running.id)

    @contextmanager
    def _temporary_checkout(self, worktree: Worktree, commit: str) -> Iterator[Path]:
        git, folder = Git(worktree.repository), self._scratch / worktree.path.name

        def remove() -> None:
            shutil.rmtree(folder, ignore_errors=True)
            # The second --force removes even a worktree that git has locked.
            git.attempt("worktree", "remove", "--force", "--force", folder)

        remove()  # A restart of the server may have left an earlier checkout here.
        try:
            git.without_hooks().run("worktree", "add", "--quiet", "--detach", folder, commit)
            source = worktree.path if worktree.exists else main_checkout(worktree.repository)
            if source:
                submodules.check_out_as_in(source, folder)
            yield folder
        finally:
            remove()


def _tree_of(folder: Path) -> str:
    with snapshot(folder) as now:
        return now.tree
