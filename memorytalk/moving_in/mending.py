"""5.2 moves a layer's branch and then `stack`. After a crash between the two, `stack` lacks that commit for good."""

from collections.abc import Iterator

import pygit2

from memorytalk.metas.messages import Message
from memorytalk.metas.repository import STACK
from memorytalk.metas.snapshot import Snapshot, edit_tree

_LAYERS = "refs/heads/layer/"


def mend_stack(git: pygit2.Repository) -> list[str]:
    """Give each commit of each layer its merge on `stack`, in a copy of the repository. Returns the mended layers.

    It makes the same commits each time, and none before the first that was lost.
    """
    tip, *steps = _since(git, git.references[STACK].peel(pygit2.Commit).id, set())
    merged, mended = {tip}, set()

    def merge_lost(onto: pygit2.Oid, newest: pygit2.Oid) -> pygit2.Oid:
        for lost in _since(git, newest, merged):
            commit = git[lost].peel(pygit2.Commit)
            onto = _repeat(git, commit, [onto, lost])
            merged.add(lost)
            mended.add(Message.parse(commit.message).layer)
        return onto

    for step in steps:
        previous, *taken = git[step].peel(pygit2.Commit).parent_ids
        change = git[taken[0] if taken else step].peel(pygit2.Commit)
        if taken and change.parent_ids:
            tip = merge_lost(tip, change.parent_ids[0])
        tip = step if tip == previous else _repeat(git, change, [tip, *taken])
        merged |= {step, change.id}
    for branch in sorted(name for name in git.references if name.startswith(_LAYERS)):
        tip = merge_lost(tip, git.references[branch].peel(pygit2.Commit).id)
    git.references.create(STACK, tip, force=True)
    return sorted(mended)


def _since(git: pygit2.Repository, newest: pygit2.Oid, known: set[pygit2.Oid]) -> Iterator[pygit2.Oid]:
    """A commit and its first parents, back to one that is known. Oldest first."""
    found, pending = [], [newest]
    while pending and pending[0] not in known:
        found.append(pending[0])
        pending = git[pending[0]].peel(pygit2.Commit).parent_ids
    return reversed(found)


def _repeat(git: pygit2.Repository, commit: pygit2.Commit, parents: list[pygit2.Oid]) -> pygit2.Oid:
    """The same change, by the same author at the same time, on top of the first of these parents."""
    before = Snapshot(git, commit.parent_ids[0]) if commit.parent_ids else None
    blobs = {change.file: change.new for change in Snapshot(git, commit.id).changes_since(before)}
    tree = edit_tree(git, git[parents[0]].peel(pygit2.Tree), blobs) or git.TreeBuilder().write()
    return git.create_commit(None, commit.author, commit.committer, commit.message, tree, parents)
