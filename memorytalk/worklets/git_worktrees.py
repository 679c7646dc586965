"""One branch in a git worktree of its own: making it, comparing it, landing it, removing it."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from memorytalk.actor import Actor
from memorytalk.errors import Conflict, Invalid
from memorytalk.git_program import main_folder
from memorytalk.limits import MB
from memorytalk.models.works import WorkDiff, WorkMerge
from memorytalk.text import one_line, printable, shorten
from memorytalk.worklets import git_merges
from memorytalk.worklets.git import Git, branch_ref

_PATCH_BYTES = 8 * MB
# Any other ignored file, such as `.env`, may be the only copy.
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}


@dataclass(frozen=True)
class Location:
    # The main working folder, or a bare repository: the same from each of its worktrees.
    repository: Path
    subfolder: Path


def locate(directory: Path) -> Location:
    git = Git(directory)
    found = git.attempt("rev-parse", "--show-toplevel")
    if found.returncode:
        said = one_line(found.stderr.decode(errors="replace"))
        raise Invalid(
            printable(f"{directory} is not in a git repository, so it cannot have a worktree ({said})."),
            hint="Choose a directory in one, or leave out --worktree.",
        )
    internals = Path(git.run("rev-parse", "--path-format=absolute", "--git-common-dir")).resolve()
    return Location(main_folder(internals), Path(git.run("rev-parse", "--show-prefix")))


def branch_to_start_from(directory: Path) -> str:
    git = Git(directory)
    if git.commit_at("HEAD") is None:
        raise Invalid(f"{directory} has no commit to branch from.", hint="Make a first commit there.")
    if (branch := git.current_branch()) is None:
        raise Invalid(
            f"{directory} has a detached HEAD, so there would be no branch to merge into.",
            hint="Check one out there with `git switch BRANCH`.",
        )
    return branch


@dataclass(frozen=True)
class Worktree:
    """Its folder, its branch or both may have been removed, by us or by hand."""

    repository: Path
    path: Path
    branch: str
    base_branch: str

    @property
    def exists(self) -> bool:
        return (self.path / ".git").exists()

    def make(self) -> None:
        """From its branch if that is still there, else from the base branch."""
        if self.exists:
            return
        git = Git(self.repository)
        git.attempt("worktree", "remove", self.path)  # Git still lists a folder that was deleted by hand.
        if self._branch_tip():
            git.run("worktree", "add", "--quiet", self.path, self.branch)
        else:
            git.run("worktree", "add", "--quiet", "-b", self.branch, self.path, self._base_tip())

    def diff(self) -> WorkDiff:
        git, base = Git(self.repository), self._base_tip()
        head, tree = self._contents(base)
        start = git.run("merge-base", base, head)
        patch = git.run("diff-tree", "--patch", "--find-renames", start, tree).encode(errors="surrogateescape")
        return WorkDiff(
            branch=self.branch,
            base_branch=self.base_branch,
            path=str(self.path) if self.exists else None,
            files=[printable(file) for file in git.changed_files(start, tree)],
            patch=patch[:_PATCH_BYTES].decode(errors="replace") + ("\n" if patch else ""),
            truncated=len(patch) > _PATCH_BYTES,
        )

    def merge(self, goal: str, *, by: Actor) -> WorkMerge:
        git, base = Git(self.repository), self._base_tip()
        self._refuse_if_unsettled()
        head, tree = self._contents(base)
        tip = head
        if git.changed_files(head, tree):
            tip = git_merges.commit(git, tree, [head], shorten(goal, 72), by)
        if git.is_ancestor(tip, base):
            return WorkMerge(branch=self.branch, base_branch=self.base_branch, commit=None, files=[])

        landed = tip if git.is_ancestor(base, tip) else self._merge_commit(base, tip, goal, by)
        files = git.changed_files(base, landed)
        git_merges.fast_forward(git, self.base_branch, landed, files)
        if tip != head and self._branch_tip() == head:
            # Only now, so that a refusal leaves this side as it was. If git is busy there, the edits stay edits.
            Git(self.path).attempt("reset", "--quiet", "--mixed", tip)
        names = [printable(file) for file in files]
        return WorkMerge(branch=self.branch, base_branch=self.base_branch, commit=landed, files=names)

    def remove_if_merged(self) -> None:
        git, tip = Git(self.repository), self._branch_tip()
        if tip is None or not git.is_ancestor(tip, self._base_tip()):
            return
        if not self.exists:
            git.attempt("worktree", "remove", self.path)
        elif self._holds_more_than_its_branch():
            return
        else:
            git.run("worktree", "remove", self.path)
        git.run("branch", "--delete", "--force", self.branch)  # Unforced, it would compare with HEAD, not the base.

    def _branch_tip(self) -> str | None:
        return Git(self.repository).commit_at(branch_ref(self.branch))

    def _base_tip(self) -> str:
        if tip := Git(self.repository).commit_at(branch_ref(self.base_branch)):
            return tip
        raise Conflict(
            f"The base branch {self.base_branch} is no longer in {self.repository}.",
            hint=f"Make it again with `git branch`, or merge {self.branch} by hand.",
        )

    def _contents(self, base: str) -> tuple[str, str]:
        """Its latest commit, and a tree of its files as they are now."""
        if not self.exists:
            head = self._branch_tip() or base
            return head, f"{head}^{{tree}}"
        git = Git(self.path)
        head = git.run("rev-parse", "--verify", "HEAD")
        with tempfile.TemporaryDirectory() as folder:
            # A copy, since the agent is using the real index. Git judges its entries by its time, so keep that.
            index = shutil.copy2(git.run("rev-parse", "--path-format=absolute", "--git-path", "index"), folder)
            git.run("add", "--all", GIT_INDEX_FILE=index)
            return head, git.run("write-tree", GIT_INDEX_FILE=index)

    def _merge_commit(self, base: str, tip: str, goal: str, by: Actor) -> str:
        git = Git(self.repository)
        tree, conflicts = git_merges.merged_tree(git, base, tip)
        if conflicts:
            raise Conflict(
                f"The work conflicts with {self.base_branch} in {git_merges.listed(conflicts)}. Nothing was changed.",
                hint=f"In {self.path}: commit, `git merge {self.base_branch}`, resolve, commit. Then merge again.",
            )
        return git_merges.commit(git, tree, [base, tip], f"Merge: {shorten(goal, 65)}", by)

    def _refuse_if_unsettled(self) -> None:
        if not self.exists:
            return
        git = Git(self.path)
        if git.current_branch() != self.branch:
            raise Conflict(
                f"{self.path} is no longer on its branch, {self.branch}.",
                hint="Finish any rebase there, switch back to that branch, and merge into it what you want to keep.",
            )
        if git.commit_at("MERGE_HEAD") or git.entries("ls-files", "--unmerged"):
            raise Conflict(f"{self.path} is in the middle of a merge.", hint="Resolve and commit it, or abort it.")

    def _holds_more_than_its_branch(self) -> bool:
        git = Git(self.path)
        if git.current_branch() != self.branch:
            return True
        if any(code != "!!" or _CACHES.isdisjoint(Path(file).parts) for code, file in git.status("--ignored=matching")):
            return True
        # `git status` is blind to edits in files marked assume-unchanged or skip-worktree.
        return any(entry[0] != "H" and (self.path / entry[2:]).exists() for entry in git.entries("ls-files", "-v"))
