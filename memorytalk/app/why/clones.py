"""Choose the clone on the server's machine from which to answer a question about code.

The target of a question is a file, some of its lines or a commit. A work is one task, with its own git worktree.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memorytalk.base.actor import Actor
from memorytalk.base.default_branch import DefaultBranch, newest
from memorytalk.base.git import Git
from memorytalk.base.history.questions import CloneHistory, unknown_target
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase
from memorytalk.base.repositories import Identity, top_of
from memorytalk.base.text import shorten
from memorytalk.base.values.blame import Blame
from memorytalk.errors import Invalid, NotFound
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects


@dataclass(frozen=True)
class Clones:
    """Each `read` method returns the project's name and the target's blame. Only known projects' clones are opened."""

    _projects: Projects
    _worktrees: Worktrees

    def project_of(self, repository: Identity | None, by: Actor) -> str | None:
        """Return the project of a repository that the caller has read on its own machine, without registering it."""
        elsewhere = replace(by, repository=repository, directory=None, work=None, worklet=None)
        return self._projects.of_caller(elsewhere, register=False)

    def read_work(self, target: str, work: str, *, before: bool) -> tuple[str | None, Blame]:
        """Blame the target in a work's worktree or, with `before`, at the commit that the work's diff starts from."""
        worktree = self._worktrees.get_own(work)
        git, base = Git(worktree.repository), worktree.base_tip()
        tip = worktree.branch_tip() or base
        if before:
            clone = CloneHistory(worktree.repository, worktree.fork_point(git, base, tip))
        else:
            clone = CloneHistory(worktree.path) if worktree.exists else CloneHistory(worktree.repository, tip)
        if (blame := clone.answer(target)) is None:
            raise unknown_target(target)
        return self._projects.at(worktree.repository), blame

    def read(self, target: str, project: str | None, by: Actor) -> tuple[str | None, Blame]:
        """Answer from the caller's checkout, or else from the default branch of its project.

        If the caller is in no repository, use the one project that has the target.
        """
        # An application with a tool's key (a restricted key) may not read a checkout, so its directory is ignored.
        by = by if may(by, Permission.READ_WORKS) else replace(by, directory=None)
        if project is None and (directory := self._directory_of(by)) and (top := top_of(directory)):
            if (blame := CloneHistory(top).answer(target, directory)) is None:
                raise unknown_target(target)
            return self._projects.at(top), blame
        known_project = self._projects.get(project).name if project else self._projects.of_caller(by, register=False)
        if known_project and not self._projects.clones_of(known_project):
            raise NotFound(
                Phrase(
                    "why.no_clone",
                    "There is no card {!r}, and the server has no clone of {}.",
                    shorten(target),
                    known_project,
                ),
                hint="For a file or a commit, run `memory.talk why` inside a clone.",
            )
        if known_project:
            candidate_projects = [known_project]
        elif by.repository:  # The caller is in a repository that the server does not know.
            candidate_projects = []
        else:
            candidate_projects = list(self._projects.clones())
        answers = [(name, blame) for name in candidate_projects for blame in self._on_default_branch(target, name, by)]
        if len(answers) > 1:
            raise Invalid(
                Phrase(
                    "why.several_projects",
                    "{!r} is in several projects: {}.",
                    shorten(target),
                    ", ".join(name for name, _ in answers),
                ),
                hint="Ask from inside a clone of one.",
            )
        if not answers:
            raise unknown_target(target)
        return answers[0]

    def _directory_of(self, by: Actor) -> Path | None:
        if by.directory and self._projects.is_known(Path(by.directory)) and top_of(Path(by.directory)):
            return Path(by.directory)
        work_directories = (
            self._projects.directories_of(by.work, first=by.worklet) if by.work and not by.repository else []
        )
        return next((Path(folder) for _, folder in work_directories if Path(folder).is_dir()), None)

    def _on_default_branch(self, target: str, project: str, by: Actor) -> Iterator[Blame]:
        branch = newest(map(DefaultBranch, self._projects.clones_of(project)))
        if not (branch and branch.commit and (blame := CloneHistory(branch.git.folder, branch.commit).answer(target))):
            return
        if may(by, Permission.READ_WORKS):
            yield blame
        # With a tool's key, the caller may read the default branch's commit messages, as they can in a search. They may
        # not read code, or commits that are only on a work's branch.
        elif all(branch.git.is_ancestor(part.commit.id, branch.commit) for part in blame.parts if part.commit):
            yield replace(blame, parts=[replace(part, lines=[]) for part in blame.parts])
