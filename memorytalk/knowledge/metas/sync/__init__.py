"""Sync shares the metas between homes through a git remote.

The metas are the team's knowledge, stored in git, and a home is one installation of memory.talk.

`exchange` fetches and pushes. `intake` drives the merge: `incoming_check` validates the fetched commits, `merge` merges
each layer, `union` combines the layers, and `replay` applies each commit's change to this home's history. A file that
fails validation is *held back*: it remains on the remote, but does not enter this home's metas.
"""
