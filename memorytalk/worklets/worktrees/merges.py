"""Commit and merge the change of a work, one merge at a time for each work and each base branch.

A *work* is one task with its own worktree, and its *base* is the branch that it merges into. This module takes the
locks, works out the authors and the messages, and records the result. `merger.py` does the merge itself.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from memorytalk.agents import known_agents
from memorytalk.base.actor import Actor
from memorytalk.base.forge_text import defused
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.works import Work, WorkMerge
from memorytalk.errors import Conflict
from memorytalk.worklets.worktrees.commit_messages import WorkMessages
from memorytalk.worklets.worktrees.merger import Merger, MergeTerms, TrialMerge
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class WorktreeMerges:
    _works: Works
    _worktrees: Worktrees
    # `_redacted(text, work)` masks everything that must not leave this server.
    _redacted: Callable[[str, str], str]

    def conflicts(self, work: str, *, by: Actor) -> list[str]:
        with self._merger(work, MergeTerms(by)) as merger:
            return merger.conflicts()

    def try_merge(self, ref: str, terms: MergeTerms) -> TrialMerge:
        with self._merger(ref, terms) as merger:
            return merger.try_merge()

    def merge(
        self,
        ref: str,
        terms: MergeTerms,
        *,
        trial: TrialMerge | None = None,
        approve: Callable[[str], None] | None = None,
    ) -> WorkMerge:
        """Merge the work's change into its base. See `Merger.land` for `trial` and `approve`."""
        work = self._works.get(ref).id
        with self._worktrees.lock(work):
            worktree = self._worktrees.get_own(work)
            # Merges into one branch queue here, so that each sees the one before.
            base = worktree.base_branch
            base_lock_name = self._worktrees.work_on(base) or f"{worktree.repository} {base}"
            # The merger looks up the worktree again, because the parent's branch may have gone while we waited.
            with self._worktrees.lock(base_lock_name), self._merger(work, terms) as merger:
                result = merger.land(trial=trial, approve=approve)
            if self._worktrees.refresh(work) == "reverted" and not result.commit:
                raise Conflict(
                    Phrase("worktree.merge_reverted", "This change was merged, and {} has since reverted it.", base),
                    hint="To land it again, `git revert` the commit that reverted it.",
                )
            if parent := self._worktrees.work_on(base):
                self._worktrees.refresh(parent)
            if self._works.status_of(work) == "archived":
                return replace(result, kept=self._worktrees.remove_if_safe(work))
            return result

    def commit(self, work: str, *, by: Actor, vetted: MergeTerms | None = None) -> str:
        """Commit the work's edits and return its branch's tip, or the base's tip if the branch has been removed.

        With `vetted`, the change is first validated on those terms.
        """
        with self._merger(work, vetted or MergeTerms(by)) as merger:
            return merger.commit(vetted=vetted is not None)

    @contextmanager
    def _merger(self, ref: str, terms: MergeTerms) -> Iterator[Merger]:
        """Lock the work, and yield a merger for its worktree."""
        work, by = self._works.get(ref), terms.by
        with self._worktrees.lock(work.id):
            authors = [by if name == by.name else terms.person(name) for name in self._authors(work)]
            texts = (defused(self._redacted(text, work.id), work) for text in (work.goal, work.answer))
            messages = WorkMessages(work.id, *texts)
            worktree = self._worktrees.get_own(work.id)
            self._worktrees.refresh(work.id)
            yield Merger(worktree, self._worktrees.lineage(work.id), messages, authors, terms)

    def _authors(self, work: Work) -> list[str]:
        """Return the users who ran agents in the worktree.

        If nobody did, return whoever opened it first, because a later shell may be a reviewer's.
        """
        all_worklets = self._worktrees.worklets_in(work.id)
        agents = [row for row in all_worklets if row.scheme in known_agents()]
        names = [row.created_by for row in agents or all_worklets[:1]]
        return list(dict.fromkeys(names)) or [work.claimed_by or work.created_by]
