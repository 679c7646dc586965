"""Work out which commits a work made itself, as opposed to those that it took from its base or other works.

A *work* is one task with its own branch, and its *base* is the branch that it merges into. A child work's base is its
parent's branch. A commit has *landed* once the base contains it.
"""

from collections.abc import Collection
from dataclasses import dataclass, fields

import sqlalchemy as sa

from memorytalk.base.git import BRANCH_PREFIX, Git, branch_ref
from memorytalk.base.masking import sanitized
from memorytalk.base.sql import Database
from memorytalk.base.values.origins import Written
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.history import LoggedCommit, Originals, ReflogEntry, read_commits, reflog, rev_list
from memorytalk.worklets.worktrees.rewrites import dropped_commits
from memorytalk.works.tables import landings, work_commits, worktrees

_COMMITS = sa.select(*(work_commits.c[field.name] for field in fields(LoggedCommit))).order_by(work_commits.c.position)


@dataclass(frozen=True)
class OwnCommits:
    """Find and store each work's own commits.

    A work's commits include those of its child works, once they have reached the work's branch or its base.
    """

    _db: Database

    def recorded(self, work: str, *, counting_only: bool = False) -> list[LoggedCommit]:
        """Return the work's stored commits, oldest first.

        `counting_only` leaves out those that were amended or reset away without landing.
        """
        query = _COMMITS.where(work_commits.c.work == work)
        if counting_only:
            query = query.where(work_commits.c.counts)
        return [LoggedCommit(**row._mapping) for row in self._db.rows(query)]

    def record(self, work: str, commits: list[LoggedCommit], counting: Collection[str]) -> None:
        """Replace the work's stored commits. `counting` has the ids of those that are on its branch or have landed."""
        rows = [
            {
                **vars(each),
                "subject": sanitized(each.subject),
                "work": work,
                "position": at,
                "counts": each.id in counting,
            }
            for at, each in enumerate(commits)
        ]
        with self._db.write() as connection:
            connection.execute(work_commits.delete().filter_by(work=work))
            if rows:
                connection.execute(work_commits.insert(), rows)

    def works_behind(self, written: Written) -> list[str]:
        """Return the works that a commit came from: those that made it or its original, or that its trailers name."""
        paths = {file.path for file in written.files}
        same_fingerprint = self._db.rows(work_commits.select().filter_by(fingerprint=written.fingerprint))
        makers = {row.work for row in same_fingerprint if row.id == written.commit or paths.intersection(row.files)}
        rows = self._db.rows(worktrees.select().where(worktrees.c.work.in_([*makers, *written.works])))
        # A parent work has its children's commits too, so leave it out unless a trailer names it.
        parent_branches = {row.base_branch for row in rows if row.work in makers}
        candidates = [row.work for row in rows if row.work in written.works or row.branch not in parent_branches]
        # A squash may name several works, of which only some changed these files.
        works_touching_paths = [
            work for work in candidates if any(paths.intersection(each.files) for each in self.recorded(work))
        ]
        return sorted(works_touching_paths or candidates)

    def find(self, work: str, worktree: Worktree, start: str | None) -> list[LoggedCommit]:
        """Return the work's own commits: those already recorded, followed by new ones that change a file.

        `start` is the commit that the branch was created from.
        """
        git, tip = Git(worktree.repository), worktree.branch_tip()
        recorded_commits = self.recorded(work)
        family = self._family(work, worktree.branch)
        own_entries = reflog(Git(worktree.path), "HEAD") if worktree.exists else []
        other_entries: list[ReflogEntry] = []
        for entry in reflog(git, f"--branches={BRANCH_PREFIX}*") if tip else ():
            if entry.ref.removeprefix(branch_ref("")) in family.values():
                own_entries.append(entry)
            else:
                other_entries.append(entry)

        # Use both the reflog, which still lists commits that the base has since taken, and the branch's history, which
        # has commits that were pulled or merged in.
        candidate_ids = [entry.commit for entry in own_entries if entry.action != "moved"]
        if tip:
            candidate_ids += rev_list(git, [tip], without=self._bases(git, worktree))
        if not recorded_commits:
            # With no commits recorded yet, the work's past merges into the base tell which commits were its own.
            for row in self._db.rows(landings.select().filter_by(work=work)):
                candidate_ids += rev_list(git, [row.after], without=[row.before])
        known_ids = {commit.id for commit in recorded_commits}
        new_commits = [
            commit
            for commit in read_commits(git, (each for each in candidate_ids if each not in known_ids))
            if commit.files
        ]

        # A commit that was written in this work is its own. Any other commit, such as a cherry-picked or merged one,
        # counts as its own too, unless it is known to be somebody else's.
        written_ids = {entry.commit for entry in own_entries if entry.action == "written"}
        ours = Originals([*recorded_commits, *(commit for commit in new_commits if commit.id in written_ids)])
        if not (doubtful_fingerprints := {commit.fingerprint for commit in new_commits if commit not in ours}):
            return recorded_commits + new_commits
        their_ids = [entry.commit for entry in other_entries if entry.action == "written"]
        if tip and any(entry.action == "copied" for entry in own_entries):  # A copy's original may be on the base.
            their_ids += rev_list(git, worktree.base_tips(), without=[tip])
        dropped = dropped_commits(git, worktree.base_branch, start)
        theirs = Originals(
            [*read_commits(git, their_ids), *dropped, *self._recorded_outside(family, doubtful_fingerprints)]
        )
        return recorded_commits + [commit for commit in new_commits if commit in ours or commit not in theirs]

    def _family(self, work: str, branch: str) -> dict[str, str]:
        """Map the work, and every work that merges into it directly or indirectly, to its branch."""
        family = {work: branch}
        for child in self._db.rows(worktrees.select().filter_by(base_branch=branch)):
            family |= self._family(child.work, child.branch)
        return family

    def _bases(self, git: Git, worktree: Worktree) -> list[str]:
        """Return the tips of the work's base and of that base's own bases, locally and on every remote."""
        names = [worktree.base_branch]
        while parent := self._db.row(worktrees.select().filter_by(branch=names[-1])):
            names.append(parent.base_branch)
        patterns = [pattern for name in names for pattern in (branch_ref(name), f"refs/remotes/*/{name}")]
        return [*worktree.base_tips(), *git.run("for-each-ref", "--format=%(objectname)", *patterns).split()]

    def _recorded_outside(self, family: Collection[str], fingerprints: set[str]) -> list[LoggedCommit]:
        query = _COMMITS.where(work_commits.c.work.not_in(list(family)), work_commits.c.fingerprint.in_(fingerprints))
        return [LoggedCommit(**row._mapping) for row in self._db.rows(query)]
