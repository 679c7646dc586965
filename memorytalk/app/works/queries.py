"""Read works (tasks) together with the current state of their git worktrees."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memorytalk.base.values.works import WorkDiff, WorkNode
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class WorkQueries:
    _works: Works
    _worktrees: Worktrees
    _history_cache: Path

    def forest(self, *, root: str | None, fresh: bool, **filters: Any) -> list[WorkNode]:
        """List works as `Works.forest` does.

        With `fresh`, first ask git which of their changes have landed, which means that they are on the base branch.
        """
        if fresh:
            self._worktrees.refresh_all(among=self._works.subtree(self._works.get(root).id) if root else None)
        return self._works.forest(root=root, **filters)

    def diff(self, work: str) -> WorkDiff:
        """Return the changes in a work's worktree that its base branch does not have."""
        self._worktrees.refresh(work)
        return self._worktrees.diff(work, self._history_cache)
