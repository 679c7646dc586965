"""Query the commit graph and build trees for a sync. No query walks further back than where two histories diverge."""

from collections.abc import Iterable, Mapping, Sequence

import pygit2
from pygit2 import Oid
from pygit2.enums import SortMode

from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.snapshot import Snapshot, edit_tree

# These are the summaries of the commits that a sync itself makes.
MERGE = "merge changes from another home"
RESTORE_HELD_BACK = "keep the files that are held back"
# Edits map a file to its new blob, or to None to remove it.
Edits = dict[str, Oid | None]


class CommitGraph:
    def __init__(self, git: pygit2.Repository) -> None:
        self.git = git

    def __getitem__(self, commit: Oid) -> pygit2.Commit:
        return self.git[commit].peel(pygit2.Commit)

    def has(self, commit: Oid) -> bool:
        return isinstance(self.git.get(commit), pygit2.Commit)

    def message(self, commit: Oid) -> CommitMessage:
        return CommitMessage.parse(self[commit].raw_message.decode(errors="replace"))

    def author(self, commit: Oid) -> pygit2.Signature:
        """Return a commit's author as a valid signature, even if the name is empty or is not UTF-8."""
        signature = self[commit].author
        name, email = (
            raw.decode(errors="replace").strip(" .,:;<>\"\\'") for raw in (signature.raw_name, signature.raw_email)
        )
        return pygit2.Signature(name or "unknown", email or "unknown", signature.time, signature.offset)

    def files(self, commit_or_tree: Oid) -> Snapshot:
        return Snapshot(self.git, commit_or_tree)

    def edited(self, base: Snapshot, edits: Mapping[str, Oid | None]) -> Snapshot:
        if not edits:
            return base
        tree = edit_tree(self.git, base.tree, edits)
        return self.files(tree) if tree else self.empty()

    def empty(self) -> Snapshot:
        return self.files(self.git.TreeBuilder().write())

    def new(self, heads: Iterable[Oid], known: Iterable[Oid]) -> list[Oid]:
        """Return the commits reachable from `heads` but not from `known`, parents first."""
        walker = self.git.walk(None, SortMode.TOPOLOGICAL | SortMode.TIME | SortMode.REVERSE)
        for head in heads:
            walker.push(head)
        for commit in known:
            walker.hide(commit)
        return [commit.id for commit in walker]

    def includes(self, head: Oid, commit: Oid) -> bool:
        return head == commit or self.git.descendant_of(head, commit)

    def newest(self, commits: Iterable[Oid]) -> list[Oid]:
        """Return the commits that are not ancestors of another of the given commits."""
        unique = list(dict.fromkeys(commits))
        return [one for one in unique if not any(other != one and self.includes(other, one) for other in unique)]

    def bases(self, ours: Sequence[Oid], theirs: Oid) -> list[Oid]:
        """Return all merge bases. There are several after criss-cross merges, and none for unrelated histories."""
        if not (only_theirs := set(self.new([theirs], ours))):
            return [theirs]
        common = [parent for commit in only_theirs for parent in self[commit].parent_ids if parent not in only_theirs]
        # If both sides made a merge commit with the same tree, count theirs as a common ancestor despite its id.
        if their_merges := sorted((commit for commit in only_theirs if self.message(commit).summary == MERGE), key=str):
            our_merge_trees = {
                self[one].tree_id for one in self.new(ours, [theirs]) if self.message(one).summary == MERGE
            }
            common += [commit for commit in their_merges if self[commit].tree_id in our_merge_trees]
        return self.newest(common)


def difference(before: Snapshot, after: Snapshot) -> Edits:
    return {change.file: change.new for change in after.changes_since(before)}
