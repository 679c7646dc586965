"""Run worklets: the agents, shells and web pages that are open in a work, which is one task.

Start at `lifecycle`. `schemes` decides what a URI opens, `machines` runs programs in tmux, locally or over SSH, and
`worktrees` gives a work its own git branch.
"""
