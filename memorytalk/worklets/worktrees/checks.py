"""Running a project's check on a work's files, or on what merging them would give."""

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
    _turns: NamedLocks = field(default_factory=NamedLocks)

    def place_of(self, work: str) -> tuple[str, Path] | None:
        """The command and the folder: its worktree, or else the checkout that its worklets run in."""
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
        """Return the latest check, if it ran today's command on the files as they are now."""
        if self._worktrees.is_incomplete(work):
            return None
        place, run = self.place_of(work), self._runs.latest(work, CHECKS)
        return run if place and run and (run.command, run.tree) == (place[0], _tree_of(place[1])) else None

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
        with self._turns.held(work), self._runs.recording(work, kind, command, tree=_tree_of(folder), by=by) as running:
            running.shell(command, folder)
        return self._runs.get(running.id)

    def of_merged(self, work: str, commit: str, *, rerun: bool, stop: Event, by: Actor) -> Run:
        """Check a commit in a fresh checkout. Without `rerun`, a merge that failed on this content is not tried again.

        A pass in the worktree proves nothing here, because it may owe something to ignored files, which do not land.
        """
        worktree = self._worktrees.get_own(work)
        command, tree = self.command_for(worktree), Git(worktree.repository).run("rev-parse", f"{commit}^{{tree}}")
        known = self._runs.latest(work, CHECKS)
        if (
            known
            and not rerun
            and (known.kind, known.status, known.command, known.tree) == ("merge", "failed", command, tree)
        ):
            return known
        with (
            self._runs.recording(work, "merge", command, tree=tree, stop=stop, by=by) as running,
            self._aside(worktree, commit) as folder,
        ):
            self._worktree_setup.furnish(worktree, folder, running)
            running.shell(command, folder)
        return self._runs.get(running.id)

    @contextmanager
    def _aside(self, worktree: Worktree, commit: str) -> Iterator[Path]:
        git, folder = Git(worktree.repository), self._scratch / worktree.path.name

        def remove() -> None:
            shutil.rmtree(folder, ignore_errors=True)
            git.attempt("worktree", "remove", "--force", "--force", folder)

        remove()  # A restart may have left one.
        try:
            git.without_hooks().run("worktree", "add", "--quiet", "--detach", folder, commit)
            if like := worktree.path if worktree.exists else main_checkout(worktree.repository):
                submodules.check_out_as_in(like, folder)
            yield folder
        finally:
            remove()


def _tree_of(folder: Path) -> str:
    with snapshot(folder) as now:
        return now.tree
