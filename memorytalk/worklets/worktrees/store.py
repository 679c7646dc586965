"""Record which work has which git worktree, and create, inspect and remove worktrees on behalf of works.

A *work* is one task, and its *worklets* are the agents and shells that run for it. Its *base* is the branch that it
merges into, and its change has *landed* once the base contains it. The *home* is the folder that holds this server's
data, including the worktrees.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from memorytalk.base.background import NamedLocks
from memorytalk.base.git import BRANCH_PREFIX, Git, branch_ref
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.text import printable
from memorytalk.base.values.fallout import Changes
from memorytalk.base.values.works import KeptWorktree, Leftover, WorkDiff
from memorytalk.errors import Busy, Conflict, NotFound, PlatformFailure
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.layout import Location, branch_to_start_from, common_directory, current_name, locate
from memorytalk.worklets.worktrees.relocation import is_cut_off, reconnect
from memorytalk.worklets.worktrees.rewrites import Lineage
from memorytalk.worklets.worktrees.tracker import ChangeTracker, is_removed
from memorytalk.worklets.worktrees.unmerged import FILES, Unmerged
from memorytalk.works.tables import clones, worklets, worktrees
from memorytalk.works.tree import Works


class Worktrees:
    def __init__(self, db: Database, works: Works, folder: Path, branch_suffix: str) -> None:
        self._db, self._works, self._folder, self._branch_suffix = db, works, folder.resolve(), branch_suffix
        # There is a lock for each work, and for each base branch that is not a work's. Take a child work's lock before
        # its parent's.
        self.lock = NamedLocks().held
        # These works' folders are being created or removed. Readers check this set and take no lock, so they never wait
        # for a git hook.
        self._incomplete: set[str] = set()
        self._tracker = ChangeTracker(db)

    def check(self, directory: Path) -> None:
        """Raise if the directory cannot have a worktree."""
        locate(directory)
        branch_to_start_from(directory)

    def ensure(self, work: str, directory: Path, *, base: str = "") -> Path:
        """Create the work's worktree if it is missing, and return the folder in it that corresponds to `directory`."""
        work = self._works.get(work).id
        with self.lock(work):
            if self._owner_of(directory) == work:
                self._recreate_directory(directory)
                return directory
            location = self._locate(directory)
            if worktree := self.find(work):
                self._confirm_repository(work, worktree, location)
                self._make(work, worktree, location.checkout)
            else:
                # A child work that starts in its parent's worktree branches from the parent's branch, not from `base`.
                configured_base = "" if self._owner_of(directory) else base
                worktree = self._add(work, location, configured_base or branch_to_start_from(directory))
            # A subfolder that holds no tracked file is not checked out.
            (folder := worktree.path / location.subfolder).mkdir(parents=True, exist_ok=True)
            return folder

    def restore(self, work: str) -> None:
        """Recreate the work's worktree, and any other that its worklets ran in, if they were removed."""
        self._recreate(work)
        for row in self._db.rows(sa.select(worklets.c.cwd).filter_by(work=work, closed_at=None)):
            if row.cwd:
                self.refuse_if_in_another_home(Path(row.cwd))
                self._recreate_directory(Path(row.cwd))

    def directory_in_repository(self, directory: Path) -> Path | None:
        """Map a directory in a removed worktree to the same directory in the repository, or else to its root.

        Return None if the directory still exists, or was not in a worktree.
        """
        if directory.exists() or not (owner := self._owner_of(directory)):
            return None
        if not (row := self._row(owner)):
            return None
        counterpart = Path(row.repository, directory.resolve().relative_to(self._folder / owner))
        return counterpart if counterpart.is_dir() else Path(row.repository)

    def refuse_if_in_another_home(self, directory: Path) -> None:
        """Raise if the directory is in another home's worktree.

        That happens in a copy of a home, whose records still name the original home's worktrees.
        """
        folders = [str(folder) for folder in (directory, *directory.parents)]
        if row := self._db.row(worktrees.select().where(worktrees.c.path.in_(folders))):
            self._require_ours(Worktree(Path(row.repository), Path(row.path), row.branch, row.base_branch))

    def works(self) -> list[str]:
        """Return the works that have, or once had, a worktree in this home."""
        return [row.work for row in self._db.rows(worktrees.select()) if self._is_ours(Path(row.path))]

    def unmerged(self, work: str) -> tuple[Unmerged, Path, list[Leftover]] | None:
        """Return what a backup needs of a work's worktree, or None if the work is archived and its worktree is gone.

        That is the manifest of its unmerged changes, the folder that has their files, and the worktree's `leftovers`.
        """
        if restored := Unmerged.read(self._restored_folder(work)):
            return restored, self._restored_folder(work) / FILES, []
        if not (self._folder / work).exists() and self._works.status_of(work) == "archived":
            return None
        worktree = self._get(work)
        return Unmerged.of(worktree), worktree.path, worktree.leftovers()

    def is_incomplete(self, work: str) -> bool:
        """Return whether the work's worktree is being made or removed, so that only some of its files are there."""
        return work in self._incomplete

    def diff(self, work: str, history_cache: Path | None = None) -> WorkDiff:
        if work in self._incomplete:
            raise Busy(
                Phrase("worktree.busy", "The worktree of {} is being made or removed.", work),
                hint="Try again in a moment.",
            )
        diff = self._get(work).diff(history_cache)
        is_archived = self._works.status_of(work) == "archived"
        return replace(diff, kept=self._why_retained(self._row(work))) if is_archived else diff

    def landed_at(self, work: str) -> str | None:
        """Return a commit of the base that has the work's change, if that has landed locally or on the remote."""
        return self._tracker.tip_with(work, self._get(work)) if self.refresh(work) == "landed" else None

    def work_on(self, branch: str) -> str | None:
        """Return the work whose own branch this is, if any."""
        row = self._db.row(worktrees.select().filter_by(branch=branch))
        return str(row.work) if row else None

    def find(self, work: str) -> Worktree | None:
        """Return the work's worktree, if it has one.

        This also follows a moved repository or a renamed base, and puts back files that were restored from a backup.
        """
        if (row := self._row(work)) is None:
            return None
        repository, base = self._repository_of(row), row.base_branch
        if parent := self._db.row(worktrees.select().filter_by(branch=base)):
            self.find(parent.work)  # In a restored home, this recreates the base branch.
        # A parent work's branch is removed only after it is merged, so the parent's base then becomes this work's base.
        while not (current_base := current_name(repository, base)):
            if (parent := self._db.row(worktrees.select().filter_by(branch=base))) is None:
                break
            base = parent.base_branch
        worktree = Worktree(repository, Path(row.path), row.branch, current_base or base)
        if (folder := self._restored_folder(work)).exists():
            with self.lock(work), self._marked_incomplete(work):
                if saved_changes := Unmerged.read(folder):
                    saved_changes.put_back(folder, worktree)
        return worktree

    def worklets_in(self, work: str) -> list[Any]:
        """Return the worklets that ran in the work's worktree, oldest first. They may belong to a child work."""
        query = worklets.select().filter_by(host=None).order_by(worklets.c.created_at, worklets.c.id)
        candidates = self._db.rows(
            query.where(worklets.c.cwd.contains(work, autoescape=True) | worklets.c.ended_at.is_(None))
        )
        return [row for row in candidates if row.cwd and self._owner_of(Path(row.cwd)) == work]

    def get_own(self, work: str) -> Worktree:
        """Return the work's worktree. Raise if it has none, or if the worktree belongs to another home."""
        return self._require_ours(self._get(work))

    def lineage(self, work: str) -> Lineage:
        """Return the commit that the work's branch started from, and the commits that the work has made itself."""
        return Lineage(self._row(work).start, {each.id for each in self._tracker.commits.recorded(work)})

    def refresh(self, work: str) -> str | None:
        """Update and return the `ChangeState` of the work's change. If git fails, return the last stored state."""
        if self._row(work) is None or work in self._incomplete or self._restored_folder(work).exists():
            return None
        with suppress(Conflict, PlatformFailure):
            self._tracker.refresh(work, self._get(work))
        return str(self._row(work).changes)

    def refresh_all(self, among: Collection[str] | None = None) -> None:
        for work in self._tracker.due(self._get):
            if among is None or work in among:
                self.refresh(work)

    def changes_since(self, work: str, moment: str) -> Changes | None:
        """Return the work's commits and files since `moment`, or None if it never had a worktree.

        Uncommitted changes have no time, so all of them count.
        """
        if (row := self._row(work)) is None:
            return None
        commits = [
            each for each in self._tracker.commits.recorded(work, counting_only=True) if each.committed_at >= moment
        ]
        files = {file for commit in commits for file in commit.files}
        with suppress(Conflict):  # The worktree's repository may be gone.
            if Path(row.path, ".git").exists():
                files |= {file for _, file in Git(Path(row.path)).status()}
        # A commit that was rebased may count under both of its ids.
        summaries = {(each.fingerprint, *each.files): each.summary for each in commits}
        return Changes(
            files=sorted(map(printable, files)), commits=list(summaries.values()), landed=row.changes == "landed"
        )

    def remove_if_safe(self, work: str) -> KeptWorktree | None:
        """Remove the worktree and its branch if nothing would be lost. In any doubt, leave them and return why."""
        with self.lock(work):
            if (row := self._row(work)) is None or not (Path(row.path).exists() or Path(row.repository).exists()):
                return None
            if retained := self._why_retained(row):
                return retained
            self.refresh(work)  # Record its commits now, because removal deletes the branch's reflog.
            try:
                with self._marked_incomplete(work):
                    self._get(work).remove()
            except Conflict as refusal:
                return _retained(row, [Leftover(kind="unknown", names=[refusal.message])])
            self.refresh(work)
            return None

    def _why_retained(self, row: Any) -> KeptWorktree | None:
        """Return why a worktree must not be removed, or None if it is safe to remove."""
        if not self._is_ours(Path(row.path)):
            return _retained(row, [Leftover(kind="other_home", names=[])])
        running_worklets = sorted({each.id for each in self.worklets_in(row.work) if not each.ended_at})
        reasons = [Leftover(kind="in_use", names=running_worklets)] if running_worklets else []
        try:
            reasons += self._get(row.work).leftovers()
        except (Conflict, PlatformFailure, OSError) as error:
            reasons.append(Leftover(kind="unknown", names=[str(error)]))
        return _retained(row, reasons) if reasons else None

    @contextmanager
    def _marked_incomplete(self, work: str) -> Iterator[None]:
        self._incomplete.add(work)
        try:
            yield
        finally:
            self._incomplete.discard(work)

    def _locate(self, directory: Path) -> Location:
        location = locate(directory)
        # A linked worktree cannot always tell where its clone is, but we may have recorded that.
        row = self._db.row(worktrees.select().filter_by(path=str(location.checkout)))
        return replace(location, repository=Path(row.repository)) if row else location

    def _confirm_repository(self, work: str, worktree: Worktree, location: Location) -> None:
        if common_directory(worktree.repository) != common_directory(location.repository):
            raise Conflict(
                Phrase("worktree.exists", "Work {} already has a worktree of {}.", work, worktree.repository),
                hint="Give the other repository a work of its own.",
            )
        # If only the git directory was recorded, record the main working folder now that it is known.
        if location.repository == location.checkout != worktree.repository:
            self._db.execute(worktrees.update().filter_by(work=work).values(repository=str(location.repository)))

    def _add(self, work: str, location: Location, base_branch: str) -> Worktree:
        branch = f"{BRANCH_PREFIX}{work}{self._branch_suffix}"
        worktree = Worktree(location.repository, self._folder / work, branch, base_branch)
        self._make(work, worktree, location.checkout)
        row = {name: str(value) for name, value in vars(worktree).items()}
        self._db.insert(worktrees, work=work, start=worktree.branch_tip(), changes="none", **row)
        return worktree

    def _make(self, work: str, worktree: Worktree, like: Path | None = None) -> None:
        if not self._require_ours(worktree).exists:
            with self._marked_incomplete(work):
                worktree.make(like)

    def _recreate(self, work: str) -> None:
        if (row := self._row(work)) is None:
            return
        if self._is_ours(path := Path(row.path)) and (path / ".git").exists() and work not in self._incomplete:
            with suppress(Conflict):
                self._repository_of(row)  # This repairs the worktree if its repository has moved.
            return  # Resuming a worklet need not wait for a merge, or fail because the repository is gone.
        with self.lock(work):
            self._make(work, self._get(work))

    def _recreate_directory(self, directory: Path) -> None:
        if (owner := self._owner_of(directory)) and self._row(owner):
            self._recreate(owner)
            directory.mkdir(parents=True, exist_ok=True)

    def _get(self, work: str) -> Worktree:
        if worktree := self.find(work):
            return worktree
        raise NotFound(
            Phrase("worktree.none", "Work {} has no worktree.", work),
            hint=f"Give it one with `memory.talk work attach {work} URI --worktree`.",
        )

    def _repository_of(self, row: Any) -> Path:
        """Return the repository's path. If it has been moved, find it and repair the worktree."""
        old_path, folder = Path(row.repository), Path(row.path)
        if not (self._is_ours(folder) and is_cut_off(old_path, folder)):
            return old_path
        known_clones = [
            Path(clone.directory) for clone in self._db.rows(clones.select()) if clone.directory.startswith("/")
        ]
        # The `surveyed` column begins with the base's last known tip.
        known_ref = row.surveyed.split()[0] if is_removed(row) else branch_ref(row.branch)
        if new_path := reconnect(old_path, folder, known_ref, known_clones):
            self._db.execute(worktrees.update().filter_by(work=row.work).values(repository=str(new_path)))
            return new_path
        if not old_path.is_dir():
            # Run git in the missing folder only to get the usual error message for that.
            refusal = Git(old_path).refusal(Git(old_path).attempt("rev-parse"))
            raise Conflict(
                refusal.message, hint="If the repository has moved, run `memory.talk project learn` in its new place."
            )
        return old_path

    def _restored_folder(self, work: str) -> Path:
        """Return the folder in which restoring a backup leaves the work's unmerged files."""
        return self._folder.with_name("unmerged") / work

    def _row(self, work: str) -> Any:
        return self._db.row(worktrees.select().filter_by(work=work))

    def _is_ours(self, path: Path) -> bool:
        return path.resolve().parent == self._folder

    def _require_ours(self, worktree: Worktree) -> Worktree:
        if not self._is_ours(worktree.path):
            raise Conflict(
                Phrase(
                    "worktree.of_another_home",
                    "The worktree {} belongs to another home, which may still be using it.",
                    worktree.path,
                ),
                hint="Use that home for this work, or make a new work here.",
            )
        return worktree

    def _owner_of(self, directory: Path) -> str | None:
        """Return the work whose worktree contains the directory, if any."""
        directory = directory.resolve()
        return directory.relative_to(self._folder).parts[0] if self._folder in directory.parents else None


def _retained(row: Any, reasons: list[Leftover]) -> KeptWorktree:
    return KeptWorktree(path=row.path, branch=row.branch, reasons=reasons)
