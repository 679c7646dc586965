"""Detect commits that a rewrite removed from a base branch, and that merging a work would bring back.

A *work* is one task with its own branch, and its *base* is the branch that it merges into.
"""

from collections.abc import Collection
from dataclasses import dataclass

from memorytalk.base.git import DiffEntry, Git, branch_ref
from memorytalk.worklets.worktrees.edits import BaseEdits, Comparer
from memorytalk.worklets.worktrees.history import LoggedCommit, Originals, edits_of, read_commits, reflog, rev_list


@dataclass(frozen=True)
class Lineage:
    """A lineage says where a work's branch started and which commits are its own."""

    # This was the base's tip when the branch was created.
    start: str | None
    # These are the ids of the commits that the work made itself.
    own: Collection[str]


def dropped_commits(git: Git, branch: str, start: str | None) -> list[LoggedCommit]:
    """Return the commits that the branch or its upstream once had, and no longer has. `start` was once its tip."""
    local, upstream = branch_ref(branch), git.upstream_of(branch)
    former_tips = [start] if start else []
    former_tips += [entry.commit for entry in reflog(git, local)]
    dropped = rev_list(git, former_tips, without=[local])
    if upstream:
        _, tracking_ref = upstream
        if git.commit_at(tracking_ref):
            former_remote_tips = (each.commit for each in reflog(git, tracking_ref))
            dropped += rev_list(git, former_remote_tips, without=[local, tracking_ref])
    return read_commits(git, dropped)


def brought_back(git: Git, branch: str, lineage: Lineage, tip: str) -> tuple[set[str], str]:
    """Find what merging `tip` would restore of the commits that were dropped from `branch`.

    Return the affected files, and the id of the last dropped commit that `tip` has. Commits that were only reworded,
    rebased or squashed do not count as dropped. If all of the work's own commits were removed from the base, they do
    not count either, so that the work can be merged a second time.
    """
    base, own_ids = branch_ref(branch), lineage.own
    dropped = dropped_commits(git, branch, lineage.start)
    commits_ahead = read_commits(git, rev_list(git, [tip], without=[base])) if dropped else []
    originals = Originals(dropped)
    if not (returning_commits := [commit for commit in commits_ahead if commit.files and commit in originals]):
        return set(), ""
    base_edits = BaseEdits(Comparer(git), git.changes_in_commits(base, f"^{tip}"))

    def files_missing_from_base(edits: list[DiffEntry]) -> set[str]:
        last_edit_by_path = {edit.path: edit for edit in edits}
        return {
            each.path
            for each in edits
            if not (base_edits.has_exact_version(last_edit_by_path[each.path]) or base_edits.include(each))
        }

    own_edits = [edit for commit in returning_commits if commit.id in own_ids for edit in edits_of(git, commit)]
    others_edits = [edit for commit in returning_commits if commit.id not in own_ids for edit in edits_of(git, commit)]
    files = files_missing_from_base(others_edits)
    # If the base still has some of the work's own edits, then any that it lacks were dropped selectively.
    if any(map(base_edits.include, own_edits)):
        files |= files_missing_from_base(own_edits)
    return files, returning_commits[-1].id
