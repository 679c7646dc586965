"""Create, diff and remove one git worktree and its branch.

Each worktree belongs to a *work*, which is one task. The work's *base* is the branch that it started from and merges
into.
"""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base.git import Git, branch_ref, stderr_excerpt
from memorytalk.base.history.changes import findings_since
from memorytalk.base.limits import MB
from memorytalk.base.phrases import Phrase
from memorytalk.base.stored_phrases import start_sentence
from memorytalk.base.text import printable
from memorytalk.base.values.works import Leftover, WorkDiff
from memorytalk.errors import Conflict
from memorytalk.worklets.worktrees import submodules
from memorytalk.worklets.worktrees.git_operations import has_absorbed
from memorytalk.worklets.worktrees.layout import checkout_of, main_checkout
from memorytalk.worklets.worktrees.leftovers import only_here
from memorytalk.worklets.worktrees.snapshots import WorktreeSnapshot, snapshot, with_temporary_objects

log = logging.getLogger(__name__)

_PATCH_BYTES = 8 * MB
_HISTORY_SECONDS = 10


@dataclass(frozen=True)
class Worktree:
    """A work's worktree has a folder and a branch. Either or both may have been removed, by us or by hand."""

    repository: Path
    path: Path
    branch: str
    base_branch: str

    @property
    def exists(self) -> bool:
        return (self.path / ".git").exists()

    def make(self, like: Path | None = None) -> None:
        """Create the worktree from its branch if that exists, or else from the base. A failure leaves nothing behind.

        Submodules and sparse-checkout patterns are copied from the checkout `like`, by default the user's clone.
        """
        if self.exists:
            return
        if self._has_stray_files():
            raise Conflict(
                Phrase("worktree.no_longer_one", "{} has files, but is no longer a worktree.", self.path),
                hint="Move that folder away.",
            )
        like = like or self._clone()
        git = Git(self.repository)
        is_new_branch = self.branch_tip() is None
        add_arguments = ["-b", self.branch, self.path, self.base_tip()] if is_new_branch else [self.path, self.branch]
        git.attempt("worktree", "remove", self.path)  # Git still lists a folder that was deleted by hand.
        try:
            # We need the reflog, to tell the work's own commits from those that it takes from others.
            logging_git = Git(like or self.repository).with_settings({"core.logAllRefUpdates": "true"})
            add_result = logging_git.attempt("worktree", "add", "--quiet", *map(str, add_arguments))
            if not self.exists:
                raise git.refusal(add_result)
            if add_result.returncode:  # Like git itself, do not undo the checkout when only its hook failed.
                log.warning("The post-checkout hook failed in %s: %s", self.path, stderr_excerpt(add_result))
            if like:
                submodules.check_out_as_in(like, self.path)
        except Conflict:
            shutil.rmtree(self.path, ignore_errors=True)
            # The second --force removes even a worktree that git has locked.
            git.attempt("worktree", "remove", "--force", "--force", self.path)
            if is_new_branch:
                git.attempt("branch", "--delete", "--force", self.branch)
            raise

    @contextmanager
    def current_snapshot(self, base: str) -> Iterator[WorktreeSnapshot]:
        """Yield a snapshot of the worktree, or of its branch if the folder is gone, or of `base` if both are."""
        if self.exists:
            with snapshot(self.path) as current:
                yield current
        else:
            with with_temporary_objects(Git(self.repository)) as git:
                head = self.branch_tip() or base
                yield WorktreeSnapshot(git, head, git.run("rev-parse", f"{head}^{{tree}}"), left_out=[])

    def diff(self, history_cache: Path | None = None) -> WorkDiff:
        """Return the work's whole change, including uncommitted edits.

        History warnings are included only if `history_cache` names a folder for their index.
        """
        base = self.base_tip()
        with self.current_snapshot(base) as current, tempfile.NamedTemporaryFile() as patch_file:
            start = self.fork_point(current.git, base, current.head)
            options = ["-p", "--find-renames", "--ignore-submodules=none", f"--output={patch_file.name}"]
            current.git.run("diff-tree", *options, start, current.tree)
            # One extra byte shows whether the patch was truncated.
            patch = patch_file.read(_PATCH_BYTES + 1)
            history_warnings = history_cache and findings_since(
                current.git, start, current.tree, cache_folder=history_cache, seconds=_HISTORY_SECONDS
            )
            return WorkDiff(
                branch=self.branch,
                base_branch=self.base_branch,
                path=str(self.path) if self.exists else None,
                files=[printable(file) for file in current.git.files_in_patch(start, current.tree)],
                patch=patch[:_PATCH_BYTES].decode(errors="replace"),
                truncated=len(patch) > _PATCH_BYTES,
                rev=self.rev(start, current.tree),
                left_out=current.left_out,
                history=history_warnings or [],
            )

    def fork_point(self, git: Git, base: str, tip: str) -> str:
        if start := git.ask("merge-base", base, tip):
            return start
        raise Conflict(
            Phrase(
                "worktree.base_rewritten",
                "{} was rewritten, and shares no commit with this work any more.",
                self.base_branch,
            ),
            hint=f"In {self.path}: commit, and `git rebase --onto {self.base_branch} COMMIT`, "
            "where COMMIT is the last one that is not the work's own.",
        )

    def rev(self, start: str, tree: str) -> str:
        """Return a short id for a diff, which changes whenever the diff does."""
        return hashlib.sha256(f"{self.base_branch} {start} {tree}".encode(errors="replace")).hexdigest()[:16]

    def leftovers(self) -> list[Leftover]:
        """Return everything that would be lost if the worktree and its branch were removed."""
        leftovers = []
        if not self.is_absorbed():
            leftovers.append(Leftover(kind="unmerged", names=[self.base_branch]))
        if not self.exists:
            if self._has_stray_files():
                leftovers.append(Leftover(kind="off_branch", names=[self.branch]))
            return leftovers
        if Git(self.path).current_branch() != self.branch:
            leftovers.append(Leftover(kind="off_branch", names=[self.branch]))
        return leftovers + only_here(self.path, self._clone())

    def is_absorbed(self) -> bool:
        """Return whether the base, locally or on its remote, has every change that the branch's commits make."""
        git, tip = Git(self.repository), self.branch_tip()
        return tip is None or any(
            git.ask("merge-base", base, tip) and has_absorbed(self.repository, base, tip) for base in self.base_tips()
        )

    def remove(self) -> None:
        """Remove the worktree and delete its branch. The caller must have checked that there are no `leftovers`."""
        git = Git(self.repository)
        if not self.exists:
            git.attempt("worktree", "remove", self.path)
        elif Git(self.path).own_path("modules").exists() or submodules.pointers(Git(self.path)):
            # Git refuses to remove submodules without --force. `leftovers` has checked that they hold nothing unique.
            git.run("worktree", "remove", "--force", self.path)
        else:
            git.run("worktree", "remove", self.path)
        if self.branch_tip():
            # Without --force, git would check that the branch is merged into HEAD, which may not be the base.
            git.run("branch", "--delete", "--force", self.branch)

    def branch_tip(self) -> str | None:
        return Git(self.repository).commit_at(branch_ref(self.branch))

    def base_tip(self) -> str:
        if tip := Git(self.repository).commit_at(branch_ref(self.base_branch)):
            return tip
        raise Conflict(
            _base_missing(self.base_branch, str(self.repository)),
            hint=f"Make it again with `git branch`, or merge {self.branch} by hand.",
        )

    def base_tips(self) -> list[str]:
        """Return the base's local tip and its last fetched remote tip, or only one if it contains the other."""
        git, local = Git(self.repository), self.base_tip()
        if upstream := git.upstream_of(self.base_branch):
            _, tracking_ref = upstream
            remote = git.commit_at(tracking_ref)
            if remote and remote != local:
                return git.run("merge-base", "--independent", local, remote).split()
        return [local]

    def _clone(self) -> Path | None:
        """Return the user's own checkout. For a bare repository, that is wherever the base is checked out."""
        if main := main_checkout(self.repository):
            return main
        is_bare = Git(self.repository).run("rev-parse", "--is-bare-repository") == "true"
        return checkout_of(self.repository, self.base_branch) if is_bare else None

    def _has_stray_files(self) -> bool:
        return self.path.is_dir() and any(self.path.iterdir())


@start_sentence
def _base_missing(base: str, repository: str) -> Phrase:
    return Phrase("worktree.base_missing", "The base branch {} is no longer in {}.", base, repository)
