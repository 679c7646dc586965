"""Update the stored state of each work's change (none, unlanded, landed or reverted) from its repository.

A *work* is one task with its own branch, and its *base* is the branch that it merges into. A change has *landed* once
the base contains it. A *survey* compares the work's commits with the base to find the state.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, get_args

import sqlalchemy as sa

from memorytalk.base.actor import SYSTEM
from memorytalk.base.background import NamedLocks
from memorytalk.base.git import Git
from memorytalk.base.sql import Database
from memorytalk.errors import Conflict, PlatformFailure
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.git_operations import acting
from memorytalk.worklets.worktrees.history import read_commits, rev_list
from memorytalk.worklets.worktrees.ownership import OwnCommits
from memorytalk.worklets.worktrees.snapshots import snapshot
from memorytalk.worklets.worktrees.survey import ChangeState, Survey
from memorytalk.works.tables import pull_requests, worktrees

# The `surveyed` column describes the last survey's inputs: the base's tips, then this separator and the work's own tips
# if the work had any.
_SEPARATOR = " : "


@dataclass(frozen=True)
class _WorkTips:
    """A work's tips are its newest commits.

    Uncommitted edits are represented by a temporary commit, which can be read only through the `git` field.
    """

    git: Git
    heads: list[str]
    uncommitted: list[str] = field(default_factory=list)
    # This is true if the work has edits that are not in `heads` and cannot be on the base.
    has_unlanded_edits: bool = False


class ChangeTracker:
    def __init__(self, db: Database) -> None:
        self._db, self._lock = db, NamedLocks().held
        self.commits = OwnCommits(db)

    def refresh(self, work: str, worktree: Worktree) -> None:
        """Survey the work again, unless neither it nor its base has moved."""
        with self._lock(work):
            row = self._db.row(worktrees.select().filter_by(work=work))
            bases = worktree.base_tips()
            merged_pull_head = self._db.value(sa.select(pull_requests.c.head).filter_by(work=work, state="merged"))
            with _work_tips(worktree, bases) as tips:
                survey_inputs = " ".join(bases)
                if tips.heads:
                    survey_inputs += f"{_SEPARATOR}{' '.join(tips.heads)} {tips.has_unlanded_edits} {merged_pull_head}"
                if survey_inputs == row.surveyed:
                    return
                own_commits = self.commits.find(work, worktree, row.start)
                readable_commits = read_commits(tips.git, [*(commit.id for commit in own_commits), *tips.uncommitted])
                results = [
                    Survey(tips.git, readable_commits, base, row.start).find(tips.heads, merged_pull_head)
                    for base in bases
                ]
                counted_ids = set(rev_list(tips.git, tips.heads, without=bases)).union(
                    *(each.arrived for each in results)
                )
            # The change has landed if either the local base or the remote one has it. `ChangeState` lists the states
            # from least to most advanced.
            best_state = max((each.state for each in results), key=get_args(ChangeState).index)
            state = "unlanded" if tips.has_unlanded_edits else best_state
            if state == "none" and row.changes in ("landed", "reverted") and (row.surveyed or not tips.heads):
                # The change had reached the base, but the survey no longer finds it. Either the base was rewritten
                # without it, which counts as a revert, or git has pruned the commits that identify it, and the state
                # stays as it was.
                counted_ids = {commit.id for commit in self.commits.recorded(work, counting_only=True)}
                can_tell = counted_ids and counted_ids <= {commit.id for commit in readable_commits}
                state = "reverted" if can_tell and not self._has_lost_its_parent(row, worktree) else row.changes
            with self._db.write():
                self.commits.record(work, own_commits, counted_ids)
                self._db.execute(worktrees.update().filter_by(work=work).values(changes=state, surveyed=survey_inputs))

    def tip_with(self, work: str, worktree: Worktree) -> str:
        """Return a tip of the base that has a landed work's change: the local one, or else the remote's."""
        git, local = Git(worktree.repository), worktree.base_tip()
        if not (remote_tips := [tip for tip in worktree.base_tips() if tip != local]):
            return local
        own_commits = read_commits(git, (commit.id for commit in self.commits.recorded(work)))
        local_state = Survey(git, own_commits, local, start=None).find(heads=[], accepted=None).state
        return local if local_state == "landed" else remote_tips[0]

    def due(self, find: Callable[[str], Worktree]) -> list[str]:
        """Return the works whose state may have changed. `find` looks up the worktree of a work.

        A work that still has its worktree or branch is always due. Thousands of others may have had both removed. For
        those, git is asked once for each base which files have changed since the last survey. Such a work is due only
        if all the files of one of its commits have changed, because otherwise nothing can have been reverted.
        """
        rows = self._db.rows(worktrees.select().order_by(worktrees.c.work))
        due = []
        removed: dict[tuple[str, str], list[Any]] = {}
        for row in rows:
            if not is_removed(row):
                due.append(row.work)
            elif row.changes != "none":
                removed.setdefault((row.repository, row.base_branch), []).append(row)
        for rows_of_one_base in removed.values():
            with suppress(Conflict, PlatformFailure):
                due += self._possibly_reverted(rows_of_one_base, find(rows_of_one_base[0].work))
        return due

    def _possibly_reverted(self, rows: Sequence[Any], worktree: Worktree) -> list[str]:
        git, tips = Git(worktree.repository), worktree.base_tips()

        @cache
        def changed_since(surveyed: str) -> set[str] | None:
            with suppress(Conflict):  # Git may have pruned a rewritten base's old tip.
                return {path for old in surveyed.split() for new in tips for path in git.changed_files(old, new)}
            return None

        def is_touched(row: Any) -> bool:
            changed = changed_since(row.surveyed)
            return changed is None or any(changed.issuperset(each.files) for each in self.commits.recorded(row.work))

        touched_by_work_id = {row.work: is_touched(row) for row in rows if row.surveyed != " ".join(tips)}
        if untouched := [work for work, touched in touched_by_work_id.items() if not touched]:
            self._db.execute(worktrees.update().where(worktrees.c.work.in_(untouched)).values(surveyed=" ".join(tips)))
        return [work for work, touched in touched_by_work_id.items() if touched]

    def _has_lost_its_parent(self, row: Any, worktree: Worktree) -> bool:
        """Return whether the base was a parent work's branch that is now gone.

        The parent may have reworked the change before landing it, so its absence does not prove a revert.
        """
        parent = self._db.row(worktrees.select().filter_by(branch=row.base_branch))
        return parent is not None and worktree.base_branch != row.base_branch


def is_removed(row: Any) -> bool:
    """Return whether a row of `worktrees` is known to have neither a folder nor a branch any more."""
    return row.surveyed is not None and _SEPARATOR not in row.surveyed and not Path(row.path).exists()


@contextmanager
def _work_tips(worktree: Worktree, bases: list[str]) -> Iterator[_WorkTips]:
    """Yield the work's tips, with a temporary commit for its uncommitted edits if the base might already have them."""
    git = Git(worktree.repository)
    head = Git(worktree.path).commit_at("HEAD") if worktree.exists else None
    heads = list(dict.fromkeys(filter(None, [worktree.branch_tip(), head])))
    if not (head and (status := Git(worktree.path).status())):
        yield _WorkTips(git, heads)
        return
    # Hashing the files is slow. It is needless if the work has edited a file that is the same in HEAD and in the base,
    # because the base cannot have that edit.
    entries_per_path = Counter(path for _, path in status)
    # Leave out a file that has both staged and unstaged changes, because those may cancel each other.
    surely_edited = {path for code, path in status if entries_per_path[path] == 1 and (" " in code or code == "??")}
    if not any(surely_edited.issubset(git.changed_files(head, base)) for base in bases):
        yield _WorkTips(git, heads, has_unlanded_edits=True)
        return
    with snapshot(worktree.path) as current:
        # With fixed dates, the same edits give the same commit.
        git_with_fixed_dates = current.git.with_variables(GIT_AUTHOR_DATE="@1 +0000", GIT_COMMITTER_DATE="@1 +0000")
        committer = acting(git_with_fixed_dates, author=SYSTEM, committer=SYSTEM)
        edits_commit = committer.run("commit-tree", current.tree, "-p", current.head, "-m", "Uncommitted")
        other_heads = [each for each in heads if each != head]
        yield _WorkTips(
            current.git,
            [edits_commit, *other_heads],
            uncommitted=[edits_commit],
            has_unlanded_edits=bool(current.left_out),
        )
