"""Give a work, which is one task, its own git worktree and branch, and check, merge or push its change.

`store.Worktrees` is the entry point. A work's *base* is the branch that it started from and merges into, and its change
has *landed* once the base contains it.
"""
