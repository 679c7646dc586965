"""Merge the finished children of a work, each after the works that it depends on.

A work is one task in a tree of tasks. Its change has landed once it is on the base branch.
"""

from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter

from memorytalk.app.delivery.merges import WorkDelivery
from memorytalk.base.actor import Actor
from memorytalk.base.background import NamedLocks
from memorytalk.base.phrases import Phrase, as_phrase, wording_of
from memorytalk.base.values.delivery import ChildMerge, ChildResult
from memorytalk.base.values.works import Work
from memorytalk.errors import Busy, MemoryTalkError
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class ChildMerges:
    _works: Works
    _worktrees: Worktrees
    _delivery: WorkDelivery
    _parent_locks: NamedLocks = field(default_factory=NamedLocks)
    # For each parent whose children are being merged, the child that is being merged now.
    _current_child: dict[str, str] = field(default_factory=dict)
    _cancelled: set[str] = field(default_factory=set)

    def merge(self, ref: str, *, insist: bool = False, by: Actor) -> list[ChildMerge]:
        """Merge the children in dependency order, and return each one's result. After a failure, no other is tried."""
        parent = self._works.get(ref).id
        results: list[ChildMerge] = []
        with self._parent_locks.held(parent, wait=False) as has_lock:
            if not has_lock:
                raise Busy(
                    Phrase("children.already_merging", "The children of {} are already being merged.", parent),
                    hint="Wait for that to end.",
                )
            self._cancelled.discard(parent)
            try:
                for child in self._in_order(parent):
                    self._current_child[parent] = child
                    has_stopped = parent in self._cancelled or any(each.result == "failed" for each in results)
                    results.append(self._merge_child(self._refreshed(child), has_stopped, insist, by))
            finally:
                self._current_child.pop(parent, None)
                self._cancelled.discard(parent)
        return results

    def cancel(self, parent: str, *, by: Actor) -> bool:
        """Cancel the current child's merge if that is still possible, and skip the remaining children.

        Return False if the parent's children were not being merged.
        """
        if (child := self._current_child.get(parent)) is None:
            return False
        if self._worktrees.find(child):
            self._delivery.cancel_merge(child, by=by)
        self._cancelled.add(parent)
        return True

    def _in_order(self, parent: str) -> list[str]:
        """Return the children in dependency order. A child may depend on a sibling through some other work."""
        children = [child.id for child in self._works.forest(root=parent)[0].children]
        graph: dict[str, list[str]] = {}
        to_visit = children[::-1]
        while to_visit:
            if (work := to_visit.pop()) not in graph:
                graph[work] = self._works.get(work).after
                to_visit += graph[work]
        return [work for work in TopologicalSorter(graph).static_order() if work in children]

    def _merge_child(self, child: Work, has_stopped: bool, insist: bool, by: Actor) -> ChildMerge:
        if reason := _reason_to_skip(child):
            return _result(child, "passed_over", reason)
        if has_stopped:
            return _result(child, "not_tried")
        if dependency := self._unlanded_before(child):
            return _result(
                child,
                "waiting",
                Phrase("children.waits_on_unlanded", "It waits on {}, which has not landed.", dependency),
            )
        try:
            merged = self._delivery.merge(child.id, insist=insist, by=by)
        except MemoryTalkError as error:
            return replace(_result(child, "failed", as_phrase(error.message)), error=error.code, hint=error.hint)
        if merged.commit is None:
            return _result(child, "passed_over", Phrase("children.nothing_to_merge", "It has nothing to merge."))
        return replace(_result(child, "landed"), merge=merged)

    def _unlanded_before(self, child: Work) -> str | None:
        """Return a work that must land before this child can, if there is one.

        If a dependency is done and changed nothing, its own dependencies are examined in its place.
        """
        to_visit, seen = list(child.after), set(child.after)
        while to_visit:
            if (dependency := self._refreshed(to_visit.pop())).changes == "landed":
                continue
            if dependency.status == "running" or dependency.outcome == "dropped" or dependency.changes == "unlanded":
                return dependency.id
            to_visit += sorted(set(dependency.after) - seen)
            seen.update(dependency.after)
        return None

    def _refreshed(self, work: str) -> Work:
        self._worktrees.refresh(work)
        return self._works.get(work)


def _reason_to_skip(child: Work) -> Phrase | None:
    if child.changes == "landed":
        return Phrase("children.already_landed", "It has already landed.")
    if child.status == "running":
        return Phrase("children.still_running", "It is still running.")
    if child.outcome == "dropped":
        return Phrase("children.dropped", "It was dropped.")
    if child.stage == "reverted":
        return Phrase("children.reverted", "It had landed, and was reverted.")
    return None if child.changes == "unlanded" else Phrase("children.nothing_to_merge", "It has nothing to merge.")


def _result(child: Work, result: ChildResult, reason: str = "") -> ChildMerge:
    return ChildMerge(work=child.id, goal=child.goal, result=result, reason=reason, phrase=wording_of(reason))
