"""Prepare a new worktree for use.

The worktree belongs to a *work*, which is one task. Set-up merges in the changes of the works that this work depends
on, copies the ignored files that the worktree needs, and runs the project's set-up command. A work's *base* is the
branch that it merges into, and its change has *landed* once the base contains it.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from memorytalk.base.actor import Actor
from memorytalk.base.background import NamedLocks
from memorytalk.base.git import Git, branch_ref, listed
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.delivery import Run
from memorytalk.errors import Conflict, NotFound
from memorytalk.worklets.worktrees import git_operations, setup_lines, spare_files
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.layout import common_directory, main_checkout
from memorytalk.worklets.worktrees.merges import WorktreeMerges
from memorytalk.worklets.worktrees.runs import ActiveRun, Runs, output_tail
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_FETCH_SECONDS = 15
# This file is in the worktree's git directory, so a recreated worktree is set up again.
_READY_MARKER = "memory-talk-ready"


@dataclass(frozen=True)
class WorktreeSetup:
    _worktrees: Worktrees
    _merges: WorktreeMerges
    _works: Works
    _projects: Projects
    _runs: Runs
    _locks: NamedLocks = field(default_factory=NamedLocks)

    def takes_long(self, directory: Path) -> bool:
        """Return whether the directory's project has a set-up command, which may be slow."""
        return bool(self._projects.get(self._projects.at(directory)).setup)

    def has_failed(self, work: str) -> bool:
        return (run := self._runs.latest(work, ["setup"])) is not None and run.status == "failed"

    def builds_on_others(self, work: str, directory: Path) -> bool:
        """Return whether the work depends, directly or not, on a work whose change the clone's base still lacks."""
        with suppress(Conflict):
            dependencies = self._finished_dependencies(work, directory)
            return any(self._is_missing(each) or self.builds_on_others(each, directory) for each in dependencies)
        return False

    def _is_missing(self, work: str) -> bool:
        """Return whether the local base lacks the work's change, which is unlanded or has landed only remotely."""
        if tip := self._worktrees.landed_at(work):
            return tip != self._worktrees.get_own(work).base_tip()
        return self._worktrees.refresh(work) == "unlanded"

    def require(self, work: str, *, for_agent: bool, by: Actor) -> None:
        """Set up the worktree unless it is ready, and raise `SetUpFailed` if that fails for an agent.

        A shell opens even after a failure, so that a person can investigate.
        """
        with self._locks.held(work):
            worktree = self._worktrees.find(work)
            if not (worktree and worktree.exists) or Git(worktree.path).own_path(_READY_MARKER).exists():
                return
            if not for_agent and self.has_failed(work):
                return
            run = self.run(work, by=by)
            if for_agent and run and run.status == "failed":
                raise SetUpFailed(
                    Phrase("worktree.setup_failed", "The set-up of its worktree failed:\n{}\n", output_tail(run)),
                    hint=f"Mend that in {worktree.path}, and run `memory.talk work setup {work}`.",
                )

    def run(self, work: str, *, by: Actor) -> Run | None:
        """Set up the worktree and return the run, or None if there was nothing to do."""
        with self._locks.held(work):
            if not (worktree := self._worktrees.get_own(work)).exists:
                raise NotFound(
                    Phrase("worktree.removed", "The worktree of {} has been removed.", work),
                    hint="Open a worklet with --worktree.",
                )
            source = main_checkout(worktree.repository)
            files_to_copy = spare_files.included(source) if source else []
            setup = self._setup_of(worktree)
            dependencies = self._finished_dependencies(work, worktree.repository)
            behind_warning = _warning_if_behind(worktree)
            run = None
            # After a failure, record a run even if there is nothing to do, so that it supersedes the failed one.
            if files_to_copy or setup or dependencies or behind_warning or self.has_failed(work):
                with self._runs.recording(work, "setup", setup, by=by) as running:
                    if behind_warning:
                        running.say(behind_warning)
                    for each in dependencies:
                        self._take_changes(each, worktree, running, by)
                    self.populate(worktree, worktree.path, running)
                run = self._runs.get(running.id)
            if run is None or run.status == "passed":
                Git(worktree.path).own_path(_READY_MARKER).touch()
            return run

    def populate(self, worktree: Worktree, folder: Path, running: ActiveRun) -> None:
        """Copy the `.worktreeinclude` files into `folder`, and run the project's set-up command there."""
        source = main_checkout(worktree.repository)
        with spare_files.recorded_as_spare(folder):
            if source and (names := spare_files.included(source)):
                broken_links = spare_files.copy_in(names, source, folder)
                running.say(setup_lines.copied(listed(names)))
                if broken_links:
                    running.say(setup_lines.broken_links(str(source), listed(broken_links)))
            if setup := self._setup_of(worktree):
                running.shell(setup, folder)

    def _setup_of(self, worktree: Worktree) -> str:
        return self._projects.get(self._projects.at(worktree.repository)).setup

    def _finished_dependencies(self, work: str, directory: Path) -> list[str]:
        """Return the works that this one waited for, that are done, and that had a worktree of the same repository."""
        done = (each for each in map(self._works.get, self._works.get(work).after) if each.status == "archived")
        with_worktrees = ((each.id, self._worktrees.find(each.id)) for each in done if each.outcome != "dropped")
        return [
            each
            for each, worktree in with_worktrees
            if worktree and common_directory(worktree.repository) == common_directory(directory)
        ]

    def _take_changes(self, dependency: str, worktree: Worktree, running: ActiveRun, by: Actor) -> None:
        """Merge a dependency's changes into the worktree.

        Its uncommitted edits are first committed on its own branch, so that both works have the same commit. Two
        separate copies of the edits could conflict when both works land.
        """
        git = Git(worktree.path)
        tip = self._worktrees.landed_at(dependency) or self._merges.commit(dependency, by=by)
        if git.is_ancestor(tip, "HEAD"):
            return
        result = git_operations.acting(git, author=by, committer=by).attempt(
            "merge", "--quiet", "--no-edit", "-m", f"Build on {dependency}", tip
        )
        if result.returncode:
            conflicting_files = git.entries("diff", "--name-only", "--diff-filter=U")
            git.attempt("merge", "--abort")
            if not conflicting_files:
                raise git.refusal(result)
            raise Conflict(
                setup_lines.conflict(dependency, listed(conflicting_files)),
                hint=setup_lines.merge_by_hand(str(worktree.path), tip[:12]),
            )
        running.say(setup_lines.took_changes(dependency))


class SetUpFailed(Conflict):
    pass


def _warning_if_behind(worktree: Worktree) -> str:
    """Fetch, and return a warning if the base is behind its upstream, or else an empty string.

    The base is not updated, because it is the user's own branch and may be checked out.
    """
    git, base = Git(worktree.repository), worktree.base_branch
    if (upstream := git.upstream_of(base)) is None:
        return ""
    remote, tracking_ref = upstream
    try:
        replace(git, seconds=_FETCH_SECONDS).run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote)
    except Conflict:
        return setup_lines.not_fetched(remote, base)
    if not git.commit_at(tracking_ref):
        return ""
    count = int(git.run("rev-list", "--count", f"{branch_ref(base)}..{tracking_ref}"))
    if not count:
        return ""
    return setup_lines.one_behind(base, remote) if count == 1 else setup_lines.behind(base, remote, f"{count:,}")
