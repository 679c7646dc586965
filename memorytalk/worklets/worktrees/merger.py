"""Merge a worktree's changes into its base branch.

The worktree belongs to a *work*, which is one task. The merge is first tried in a temporary worktree, so a refusal
changes neither the work nor the base.

A change has *landed* once the base contains it. A `rev` is a short id of the work's diff, which changes whenever the
diff does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from memorytalk.base.actor import Actor
from memorytalk.base.git import Git, branch_ref, listed, require_usable_git
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase, joined
from memorytalk.base.rules import breaches_since
from memorytalk.base.text import printable
from memorytalk.base.values.rules import Rule
from memorytalk.base.values.works import WorkMerge
from memorytalk.errors import Conflict, Unsafe
from memorytalk.worklets.worktrees import git_operations, submodules
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.commit_messages import WorkMessages
from memorytalk.worklets.worktrees.content_check import objections
from memorytalk.worklets.worktrees.layout import hooks_folder, main_checkout
from memorytalk.worklets.worktrees.rewrites import Lineage, brought_back
from memorytalk.worklets.worktrees.snapshots import WorktreeSnapshot, staged

# A refusal lists at most this many breaches of rules.
_MOST_BREACHES = 20


@dataclass(frozen=True)
class MergeTerms:
    """The terms of a merge are its options and the actor who asks for it."""

    by: Actor
    # A person may insist on merging despite objections to the content.
    insist: bool = False
    # If this is set, the merge is refused unless the work's diff still has this `rev`.
    rev: str | None = None
    # These rules forbid adding certain content.
    rules: Sequence[Rule] = ()
    # This looks up an author by name, to get their email address.
    person: Callable[[str], Actor] = Actor
    # For a push, the content is not scanned against the base, because the caller scans it against the remote.
    is_push: bool = False


@dataclass(frozen=True)
class TrialMerge:
    """A trial merge records its result, with the base's tip and the diff's `rev` at that time."""

    base: str
    rev: str
    # This is the merged commit, which is on no branch, or None if there is nothing to merge.
    commit: str | None


@dataclass(frozen=True)
class Merger:
    """A merger commits or merges one work's change. `WorktreeMerges` creates it under the work's lock."""

    worktree: Worktree
    lineage: Lineage
    messages: WorkMessages
    # These people did the work. The first is the commit's author, and the others are co-authors.
    authors: Sequence[Actor]
    terms: MergeTerms

    def try_merge(self) -> TrialMerge:
        """Try the merge without moving any branch, and raise the errors that the checks in `land` would."""
        base, snapshot, tip, files = self._examine()
        git = self._as_merger(Git(self.worktree.repository))
        if snapshot.tree != git.run("rev-parse", f"{snapshot.head}^{{tree}}"):
            # The snapshot's objects were temporary, so write the uncommitted edits into the repository itself.
            with staged(Git(self.worktree.path)) as index:
                snapshot = replace(snapshot, tree=index.run("write-tree"))
            tip = git.run("commit-tree", snapshot.tree, "-p", snapshot.head, "-m", "Uncommitted")
        rev = self._rev_of(base, snapshot)
        if files and not git.is_ancestor(base, tip):
            tree, _ = git_operations.merged_tree(git, base, tip)
            tip = git.run("commit-tree", tree, "-p", base, "-p", tip, "-m", "Merged")
        return TrialMerge(base, rev, tip if files else None)

    def conflicts(self) -> list[str]:
        """Return the files that conflict with the base, or that a merge in the worktree has left unresolved."""
        if self.worktree.exists and (unresolved := git_operations.unmerged_files(Git(self.worktree.path))):
            return unresolved
        with self.worktree.current_snapshot(base := self.worktree.base_tip()) as snapshot:
            if snapshot.git.is_ancestor(tip := self._tip_of(snapshot), base) or snapshot.git.is_ancestor(base, tip):
                return []
            _, conflicts = git_operations.merged_tree(self._as_merger(snapshot.git), base, tip)
            return conflicts

    def _rev_of(self, base: str, snapshot: WorktreeSnapshot) -> str:
        start = self.worktree.fork_point(Git(self.worktree.repository), base, snapshot.head)
        return self.worktree.rev(start, snapshot.tree)

    def commit(self, *, vetted: bool) -> str:
        """Commit any uncommitted edits on the work's branch, and return the branch's tip.

        With `vetted`, the change must first pass the same validation as for a merge.
        """
        self._refuse_if_mid_operation()
        with self.worktree.current_snapshot(base := self.worktree.base_tip()) as snapshot:
            tip = self._tip_of(snapshot)
            if vetted:
                self._validate(snapshot, base, tip)
        if tip == snapshot.head:
            return tip
        return self._commit_then(snapshot, base, use=lambda commit: commit, vetted=vetted)

    def _tip_of(self, snapshot: WorktreeSnapshot) -> str:
        """Return a commit that has the snapshot's files: HEAD, or a throwaway commit of the uncommitted edits."""
        if not snapshot.git.changes(snapshot.head, snapshot.tree):
            return snapshot.head
        return self._as_merger(snapshot.git).run("commit-tree", snapshot.tree, "-p", snapshot.head, "-m", "Uncommitted")

    def _examine(self) -> tuple[str, WorktreeSnapshot, str, list[str]]:
        """Validate the merge. Return the base's tip, the snapshot, its commit, and the files that would change."""
        require_usable_git()
        self._refuse_if_mid_operation()
        with self.worktree.current_snapshot(base := self.worktree.base_tip()) as snapshot:
            self._validate(snapshot, base, tip := self._tip_of(snapshot))
            files = self._files_to_land(snapshot.git, base, tip)
        if files:
            git_operations.refuse_if_in_the_way(self.worktree.repository, self.worktree.base_branch, files)
        return base, snapshot, tip, files

    def land(self, *, trial: TrialMerge | None = None, approve: Callable[[str], None] | None = None) -> WorkMerge:
        """Merge into the base, unless either side has changed since the `trial` merge.

        `approve` is called with the final commit, after the repository's hooks have run, and may raise to refuse it.
        """
        worktree = self.worktree
        base, snapshot, tip, files = self._examine()
        if trial and trial.base != base:
            raise Conflict(
                Phrase("merge.base_moved", "{} moved during the check. Nothing was merged.", worktree.base_branch),
                hint="Merge again.",
            )
        if trial and trial.rev != self._rev_of(base, snapshot):
            raise Conflict(
                Phrase("merge.files_still_changing", "The work's files are still changing. Nothing was merged."),
                hint="Merge again.",
            )
        landed_commit = None
        if files:
            is_committed = tip == snapshot.head
            move_base = partial(
                self._move_base, base, approve, is_described=not is_committed or self._is_described(tip)
            )
            landed_commit = (
                move_base(tip) if is_committed else self._commit_then(snapshot, base, move_base, vetted=True)
            )
            files = Git(worktree.repository).files_in_patch(base, landed_commit)
        return WorkMerge(
            branch=worktree.branch,
            base_branch=worktree.base_branch,
            commit=landed_commit,
            files=[printable(file) for file in files],
            left_out=snapshot.left_out,
        )

    def _refuse_if_mid_operation(self) -> None:
        if not self.worktree.exists:
            return
        git, branch = Git(self.worktree.path), self.worktree.branch
        if git.current_branch() != branch:
            raise Conflict(
                Phrase("merge.off_branch", "{} is no longer on its branch, {}.", git.folder, branch),
                hint="Finish any rebase there, switch back to that branch, and merge into it what you want to keep.",
            )
        operation_heads = (git.commit_at(f"{operation}_HEAD") for operation in ("MERGE", "CHERRY_PICK", "REVERT"))
        if any(operation_heads) or git_operations.unmerged_files(git):
            raise Conflict(
                Phrase("merge.already_in_progress", "{} is in the middle of a merge.", git.folder),
                hint="Resolve and commit it, or abort it.",
            )

    def _validate(self, snapshot: WorktreeSnapshot, base: str, tip: str) -> None:
        """Raise if the change must not be merged.

        A person who insists skips every check except two: that the diff still has the expected `rev`, and that no
        submodule is broken.
        """
        start = self.worktree.fork_point(snapshot.git, base, tip)
        if self.terms.rev not in (None, self.worktree.rev(start, snapshot.tree)):
            raise Conflict(
                Phrase("merge.diff_outdated", "The work's files have changed since that diff. Nothing was merged."),
                hint="Look at the diff again, then merge.",
            )
        self._refuse_broken_submodules(snapshot.git, start, tip)
        if self.terms.insist and may(self.terms.by, Permission.INSIST):
            return
        self._refuse_if_rewritten(snapshot.git, tip)
        sentences = []
        if not self.terms.is_push and (content_objections := objections(snapshot.git, base, start, tip)):
            sentences.append(
                Phrase(
                    "merge.unsafe_content",
                    "Merging would put this on {} for good: {}.",
                    self.worktree.base_branch,
                    joined("; ", content_objections),
                )
            )
        if breaches := list(islice(breaches_since(snapshot.git, self.terms.rules, start, tip), _MOST_BREACHES)):
            sentences.append(
                Phrase(
                    "merge.forbidden_content", "It adds what the team has forbidden: {}.", "; ".join(map(str, breaches))
                )
            )
        if snapshot.left_out:
            sentences.append(
                Phrase(
                    "merge.unsupported_change",
                    "A merge cannot take {}.",
                    "; ".join(each.text for each in snapshot.left_out),
                )
            )
        if sentences:
            raise Unsafe(
                joined(" ", [*sentences, Phrase("merge.nothing_changed", "Nothing was changed.")]),
                hint=f"Mend that in {self.worktree.path}. {how_to_insist(self.terms.by)}",
            )

    def _refuse_if_rewritten(self, git: Git, tip: str) -> None:
        """Raise if the base's history was rewritten, and merging would bring back what the rewrite removed."""
        branch = self.worktree.base_branch
        files, last_dropped_commit = brought_back(git, branch, self.lineage, tip)
        if files:
            raise Unsafe(
                Phrase(
                    "merge.restores_dropped_history",
                    "{} was rewritten, and this work would bring back what it dropped in {}. Nothing was changed.",
                    branch,
                    listed(files),
                ),
                hint=f"In {self.worktree.path}: commit, and `git rebase --onto {branch} {last_dropped_commit[:12]}`. "
                f"{how_to_insist(self.terms.by)}",
            )

    def _refuse_broken_submodules(self, git: Git, start: str, tip: str) -> None:
        """Refuse submodule pointers that nobody could fetch.

        Insisting cannot override this refusal, because such a pointer would break the base for everyone.
        """
        if not (pointers := {change.path: change.new for change in git.changes(start, tip) if change.is_submodule}):
            return
        if nested := pointers.keys() - submodules.registered(git, tip).keys():
            raise Conflict(
                Phrase(
                    "merge.nested_repository",
                    "{} would land as an empty folder, being a repository of its own. Nothing was changed.",
                    listed(nested),
                ),
                hint="Run `git rm --cached` on it. Then move its .git away, or push it and use `git submodule add`.",
            )
        if unpushed := [path for path, commit in pointers.items() if not self._can_be_fetched(path, commit)]:
            raise Conflict(
                Phrase(
                    "merge.unpushed_submodule",
                    "The submodule {} is at a commit that its remote lacks. Nothing was changed.",
                    listed(unpushed),
                ),
                hint=f"Push it from {self.worktree.path}, then merge again.",
            )

    def _can_be_fetched(self, path: str, commit: str) -> bool:
        checkouts = filter(None, (self.worktree.path, main_checkout(self.worktree.repository)))
        copies = [folder / path for folder in checkouts if submodules.is_checked_out(folder / path)]
        copies_with_commit = [copy for copy in copies if Git(copy).commit_at(commit)]
        # If no local copy has the commit, it was not made here, so assume that the remote has it.
        return not copies_with_commit or any(submodules.is_published(copy, commit) for copy in copies_with_commit)

    def _files_to_land(self, git: Git, base: str, tip: str) -> list[str]:
        if git.is_ancestor(tip, base):
            return []
        if git.is_ancestor(base, tip):
            return git.changed_files(base, tip)
        tree, conflicts = git_operations.merged_tree(self._as_merger(git), base, tip)
        if conflicts:
            worktree = self.worktree
            raise Conflict(
                Phrase(
                    "merge.conflict",
                    "The work conflicts with {} in {}. Nothing was changed.",
                    worktree.base_branch,
                    listed(conflicts),
                ),
                hint=f"Hand it to the work's agent with `memory.talk work resolve {self.messages.work}`. "
                f"Or, in {worktree.path}: commit, `git merge {worktree.base_branch}`, resolve, commit. "
                "Then merge again.",
            )
        return git.changed_files(base, tree)

    def _commit_then(self, snapshot: WorktreeSnapshot, base: str, use: Callable[[str], str], *, vetted: bool) -> str:
        """Commit the worktree's edits and pass the commit to `use`. If that raises, take the commit back."""
        git, branch = Git(self.worktree.path), branch_ref(self.worktree.branch)
        hooks_setting = {"core.hooksPath": str(hooks_folder(git.folder, self.worktree.repository))}
        author, *co_authors = self.authors
        as_author = git_operations.acting(git.with_settings(hooks_setting), author=author, committer=self.terms.by)
        with staged(as_author) as index:
            if (index.commit_at("HEAD"), index.run("write-tree")) != (snapshot.head, snapshot.tree):
                raise Conflict(
                    Phrase("merge.files_still_changing", "The work's files are still changing. Nothing was merged."),
                    hint="Merge again.",
                )
            git_operations.commit(index, self.messages.for_commit(co_authors))
        tip, tree, parent = git.run("rev-parse", branch, f"{branch}^{{tree}}", f"{branch}^").split()
        try:
            # A hook may have rewritten files, as a formatter does.
            if vetted and (parent, tree) != (snapshot.head, snapshot.tree):
                self._validate(WorktreeSnapshot(git, tip, tree, snapshot.left_out), base, tip)
            result = use(tip)
        except BaseException:
            git.attempt("update-ref", "-m", "reset: the merge was refused", branch, parent, tip)
            raise
        if self.worktree.branch_tip() == tip:
            # Update the real index last, so that a refusal leaves it as it was. If git has the index locked, the only
            # harm is that the committed files still show as edited.
            git.attempt("reset", "--quiet", "--mixed")
        return result

    def _is_described(self, commit: str) -> bool:
        """Return whether a commit's message already has the work's id and summary."""
        return self.messages.are_in(Git(self.worktree.repository).run("cat-file", "commit", commit))

    def _move_base(self, base: str, approve: Callable[[str], None] | None, tip: str, *, is_described: bool) -> str:
        """Advance the base to include `tip`, and return the base's new tip.

        The work's own commits are never reworded. If the last commit lacks the work's summary and id, or the base has
        moved on, a merge commit is made that carries the summary and id.
        """
        worktree, git = self.worktree, Git(self.worktree.repository)
        new_tip = tip
        if not (is_described and git.is_ancestor(base, tip)):
            new_tip = git_operations.merge_commit(
                self._as_merger(git),
                base,
                tip,
                self.messages.for_merge(worktree.branch),
                hooks=hooks_folder(worktree.repository, worktree.repository),
                hint=f"In {worktree.path}: commit, and `git merge {worktree.base_branch}`. Then merge again.",
            )
        if approve:
            approve(new_tip)
        git_operations.fast_forward(worktree.repository, worktree.base_branch, base, new_tip)
        return new_tip

    def _as_merger(self, git: Git) -> Git:
        return git_operations.acting(git, author=self.terms.by, committer=self.terms.by)


def how_to_insist(by: Actor) -> str:
    return "To merge all the same, add --insist." if may(by, Permission.INSIST) else "Only a person can insist."
