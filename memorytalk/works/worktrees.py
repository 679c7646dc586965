"""Which work has which git worktree, and when one may go."""

import logging
import threading
from pathlib import Path

import sqlalchemy as sa

from memorytalk.actor import Actor
from memorytalk.errors import Conflict, NotFound
from memorytalk.models.works import WorkDiff, WorkMerge
from memorytalk.records import Database
from memorytalk.worklets.git import Git, branch_ref
from memorytalk.worklets.git_worktrees import Worktree, branch_to_start_from, locate
from memorytalk.works.tables import worklets, worktrees
from memorytalk.works.tree import Works

log = logging.getLogger(__name__)


class Worktrees:
    def __init__(self, db: Database, works: Works, folder: Path, branch_suffix: str = "") -> None:
        self._branch_suffix = branch_suffix
        self._db, self._works, self._folder = db, works, folder.resolve()
        # Merges queue here, so that each sees the one before.
        self._lock = threading.RLock()

    def check(self, directory: Path) -> None:
        """Refuses a directory that cannot have a worktree."""
        locate(directory)
        branch_to_start_from(directory)

    def ensure(self, work: str, directory: Path) -> Path:
        """The folder that matches `directory` in the work's worktree, which is made if it is not there."""
        work = self._works.get(work).id
        with self._lock:
            if self._owner_of(directory) == work:
                self._make_again(directory)
                return directory
            location = locate(directory)
            worktree = self._find(work) or self._add(work, location.repository, branch_to_start_from(directory))
            if worktree.repository != location.repository:
                raise Conflict(
                    f"Work {work} already has a worktree of {worktree.repository}.",
                    hint="Give the other repository a work of its own.",
                )
            worktree.make()
            # A subfolder that holds no tracked file is not checked out.
            (folder := worktree.path / location.subfolder).mkdir(parents=True, exist_ok=True)
            return folder

    def restore(self, work: str) -> None:
        """Bring back the work's worktree, and any other that its worklets ran in, if they were tidied away."""
        with self._lock:
            if worktree := self._find(work):
                worktree.make()
            for row in self._db.rows(sa.select(worklets.c.cwd).filter_by(work=work, closed_at=None)):
                if row.cwd:
                    self._make_again(Path(row.cwd))

    def diff(self, work: str) -> WorkDiff:
        with self._lock:
            return self._get(work).diff()

    def merge(self, ref: str, *, by: Actor) -> WorkMerge:
        work = self._works.get(ref)
        with self._lock:
            merged = self._get(work.id).merge(work.goal, by=by)
            if self._works.status_of(work.id) == "archived":
                self.tidy(work.id)
        return merged

    def tidy(self, work: str) -> None:
        """Remove the worktree and its branch if nothing would be lost. In any doubt, keep them."""
        with self._lock:
            try:
                if (worktree := self._find(work)) and not self._in_use(work):
                    worktree.remove_if_merged()
            except Conflict as refusal:
                log.warning("Kept the worktree of %s. %s", work, refusal.message)

    def _add(self, work: str, repository: Path, base_branch: str) -> Worktree:
        worktree = Worktree(repository, self._folder / work, f"memory.talk/{work}{self._branch_suffix}", base_branch)
        worktree.make()
        self._db.execute(worktrees.insert().values(work=work, **{k: str(value) for k, value in vars(worktree).items()}))
        return worktree

    def _get(self, work: str) -> Worktree:
        if worktree := self._find(work):
            return worktree
        raise NotFound(
            f"Work {work} has no worktree.", hint=f"Give it one with `memory.talk work attach {work} URI --worktree`."
        )

    def _find(self, work: str) -> Worktree | None:
        if (row := self._db.row(worktrees.select().filter_by(work=work))) is None:
            return None
        repository, base = Path(row.repository), row.base_branch
        # A parent's branch is tidied away only once it is merged, so its own base then takes its place.
        while parent := self._db.row(worktrees.select().filter_by(branch=base)):
            if Git(repository).commit_at(branch_ref(base)):
                break
            base = parent.base_branch
        return Worktree(repository, Path(row.path), row.branch, base)

    def _make_again(self, directory: Path) -> None:
        if (owner := self._owner_of(directory)) and (worktree := self._find(owner)):
            worktree.make()
            directory.mkdir(parents=True, exist_ok=True)

    def _owner_of(self, directory: Path) -> str | None:
        directory = directory.resolve()
        return directory.relative_to(self._folder).parts[0] if self._folder in directory.parents else None

    def _in_use(self, work: str) -> bool:
        """A child without a worktree of its own may be running in this one."""
        live = self._db.rows(sa.select(worklets.c.cwd).filter_by(ended_at=None))
        return any(row.cwd and self._owner_of(Path(row.cwd)) == work for row in live)
