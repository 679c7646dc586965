"""Decide whether a work's change has landed on its base, or has been reverted there. Only this module decides.

A *work* is one task with its own branch, and its *base* is the branch that it merges into. A change has *arrived* once
its content has reached the base, and has *landed* if the base has not reverted it since.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from memorytalk.base.git import DiffEntry, Git
from memorytalk.worklets.worktrees.edits import BaseEdits, Comparer, exists
from memorytalk.worklets.worktrees.history import LoggedCommit, edits_of, rev_list

ChangeState = Literal["none", "unlanded", "reverted", "landed"]


@dataclass(frozen=True)
class SurveyResult:
    state: ChangeState
    # These are the work's commits whose content reached the base, even if it was later reverted there.
    arrived: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Span:
    """A span holds the work's commits up to one tip, and their combined edits."""

    tip: str
    commits: set[str]
    edits: list[DiffEntry]


class Survey:
    """A survey compares a work's own commits with one tip of its base.

    `own` is oldest first. It includes commits that are no longer on the work's branch, because a branch is often reset
    or rebased after a squash. `start` is the commit that the branch was created from.
    """

    def __init__(self, git: Git, own: Sequence[LoggedCommit], base: str, start: str | None) -> None:
        self._git, self._base, self._start = git, base, start
        self._own = {commit.id: commit for commit in own}
        self._off_base = set(rev_list(git, self._own, without=[base]))
        self._comparer = Comparer(git)
        self._base_edits = cache(self._read_base_edits)

    def find(self, heads: Collection[str], accepted: str | None) -> SurveyResult:
        """Return the state of the work's change.

        `heads` are the work's current tips. `accepted` is the head commit of its pull request, if that has been merged.
        """
        pending_spans = [span for head in heads if (span := self._span(head, self._base)).edits]
        arrived_spans = [span for span in pending_spans if self._has_arrived(span)]
        missing_tips = {span.tip for span in pending_spans} - {span.tip for span in arrived_spans}
        arrived_commits = {commit for span in arrived_spans for commit in span.commits}
        # Earlier commits may have arrived too, even those that are no longer on the work's branch.
        for commit in reversed(self._own.values()):
            if commit.id not in arrived_commits and (earlier_span := self._arrived_span(commit)):
                arrived_spans.append(earlier_span)
                arrived_commits |= earlier_span.commits
        if missing_tips:
            # The head of a merged pull request counts as landed even if the base seems to lack it. GitHub or GitLab
            # may have resolved conflicts, or the merge may not have been fetched yet.
            return SurveyResult("landed" if missing_tips == {accepted} else "unlanded", arrived_commits)
        if not arrived_spans:
            return SurveyResult("none")
        latest_tips = self._git.run("merge-base", "--independent", *(span.tip for span in arrived_spans)).split()
        is_reverted = self._is_reverted(next(span for span in arrived_spans if span.tip in latest_tips))
        return SurveyResult("reverted" if is_reverted else "landed", arrived_commits)

    def _arrived_span(self, commit: LoggedCommit) -> _Span | None:
        """Return the span with which a commit's content reached the base, or None if it did not.

        The base may have the commit itself, a squash of it with earlier commits, or a copy of it alone.
        """
        if commit.id not in self._off_base:
            span = self._span(commit.id, self._start)
            return span if span.edits else None
        if not (span := self._span(commit.id, self._base)).edits:
            return None
        if self._has_arrived(span):
            return span
        alone = _Span(commit.id, {commit.id}, edits_of(self._git, commit))
        return alone if len(span.commits) > 1 and self._has_arrived(alone) else None

    def _span(self, tip: str, since: str | None) -> _Span:
        """Return the work's own commits and edits from `since` to `tip`, without what it took from other branches."""
        inside: set[str] = set()  # These are the work's own commits and their descendants.
        outside_parents: dict[str, None] = {}  # These are their parents from other branches, in order.
        for line in rev_list(self._git, [tip], filter(None, [since]), "--parents"):
            commit, *parents = line.split()
            if commit in self._own or inside.intersection(parents):
                inside.add(commit)
                outside_parents |= dict.fromkeys(parent for parent in parents if parent not in inside)
        commits = inside & self._own.keys()
        if not outside_parents:
            return _Span(tip, commits, edits=[])
        first_parent, *other_parents = self._git.run("merge-base", "--independent", *outside_parents).split()
        paths = {path for commit in commits for path in self._own[commit].files}
        # A file that is the same as on a branch that was merged in came from that branch.
        paths = paths.intersection(*(self._git.changed_files(other, tip) for other in other_parents))
        return _Span(tip, commits, [edit for edit in self._git.changes(first_parent, tip) if edit.path in paths])

    def _has_arrived(self, span: _Span) -> bool:
        base_edits = self._base_edits(self._git.ask("merge-base", self._base, span.tip) or self._start or span.tip)
        return all(map(base_edits.include, span.edits))

    def _read_base_edits(self, fork: str) -> BaseEdits:
        return BaseEdits(self._comparer, self._git.changes_in_commits(self._base, f"^{fork}"))

    def _is_reverted(self, span: _Span) -> bool:
        """Return whether the base has since undone the whole span, or the whole of one of the work's commits."""
        later_changes = {change.path: change for change in self._git.changes(span.tip, self._base)}
        own_paths = {path for commit in self._own.values() for path in commit.files}
        # A file that the base has only renamed looks deleted, and must not count as reverted.
        if any(path in later_changes and not exists(later_changes[path].new) for path in own_paths):
            renames = (each for each in self._git.changes("--find-renames", span.tip, self._base) if each.status == "R")
            renamed_blobs = {each.old for each in renames if each.path not in own_paths}
            later_changes = {
                path: change
                for path, change in later_changes.items()
                if exists(change.new) or change.old not in renamed_blobs
            }

        def is_undone(edits: list[DiffEntry]) -> bool:
            return all(edit.path in later_changes and self._undoes(later_changes[edit.path], edit) for edit in edits)

        commits_changed_since = (commit for commit in self._own.values() if later_changes.keys() >= set(commit.files))
        return is_undone(span.edits) or any(is_undone(edits_of(self._git, commit)) for commit in commits_changed_since)

    def _undoes(self, later: DiffEntry, edit: DiffEntry) -> bool:
        if edit.old == edit.new:  # The edit changed only the file's mode.
            return later.mode != edit.mode
        # It is not a revert if the work had already undone the edit itself.
        return self._comparer.is_undone_in(edit, later.new) and not self._comparer.is_undone_in(edit, later.old)
