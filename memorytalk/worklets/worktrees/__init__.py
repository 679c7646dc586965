"""Give a work, which is one task, its own git worktree and branch, and check, merge or push its change.

The entry points are `store.Worktrees` and `merges.WorktreeMerges`. A work's *base* is the branch that it started from
and merges into, and its change has *landed* once the base contains it.
"""
