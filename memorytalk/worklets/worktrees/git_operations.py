"""Provide the git operations behind a merge.

These functions commit and merge as git itself would, with hooks and signing, and they move the base branch last.
"""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from memorytalk.base.actor import Actor
from memorytalk.base.git import Git, branch_ref, listed, stderr_excerpt
from memorytalk.base.phrases import Phrase
from memorytalk.errors import Conflict
from memorytalk.worklets.worktrees.layout import checkout_of, is_being_rebased
from memorytalk.worklets.worktrees.snapshots import temporary_index, with_temporary_objects

# post-merge is left out, because it runs later, where the base branch is checked out.
_MERGE_HOOKS = ("pre-merge-commit", "prepare-commit-msg", "commit-msg")
_MERGE = ["merge", "--quiet", "--no-ff", "--no-squash", "--no-autostash", "--no-edit"]
_MOST_FILES_REAPPLIED = 500


def acting(git: Git, *, author: Actor, committer: Actor) -> Git:
    """Return a `Git` that commits as these actors, so that no identity need be configured.

    If commits are signed, the configured identity remains the committer, because the signature is theirs.
    """
    roles = {"AUTHOR": author, "COMMITTER": committer}
    if git.ask("config", "--bool", "commit.gpgSign") == "true" and git.ask("config", "user.email"):
        del roles["COMMITTER"]
    for role, person in roles.items():
        git = git.with_variables(**{f"GIT_{role}_NAME": person.name, f"GIT_{role}_EMAIL": person.git_email})
    return git


def commit(git: Git, message: str) -> None:
    result = git.attempt("commit", "--quiet", "--cleanup=whitespace", "--file=-", feed=message)
    if result.returncode:
        raise _refused("commit", result, f"Put that right in {git.folder}, or commit there yourself. Then merge again.")


def unmerged_files(git: Git) -> list[str]:
    return sorted({entry.partition("\t")[2] for entry in git.entries("ls-files", "--unmerged")})


def merged_tree(git: Git, base: str, tip: str) -> tuple[str, list[str]]:
    """Return the tree that merging would give and an empty list, or an empty string and the conflicting files."""
    with _temporary_worktree(git, base, with_files=False) as trial:
        result = trial.attempt(*_MERGE, "--no-commit", "--no-verify-signatures", tip)
        if not result.returncode:
            return trial.run("write-tree"), []
        if conflicts := unmerged_files(trial):
            return "", conflicts
        if trial.commit_at("MERGE_HEAD"):  # Git names no file for a folder that was renamed in two ways.
            return "", ["a renamed folder"]
        raise git.refusal(result)


def merge_commit(git: Git, base: str, tip: str, message: str, *, hooks: Path, hint: str) -> str:
    """Create a merge commit that is on no branch yet.

    It is made in a temporary worktree, so a hook that refuses it leaves nobody in the middle of a merge.
    """
    installed_hooks = [hooks / name for name in _MERGE_HOOKS if os.access(hooks / name, os.X_OK)]
    with (
        _temporary_worktree(git, base, with_files=bool(installed_hooks)) as trial,
        tempfile.TemporaryDirectory() as wrapper_folder,
    ):
        for hook in installed_hooks:
            # Use a wrapper and not a symlink, because a hook may look for its helpers in its own folder.
            Path(wrapper_folder, hook.name).write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(hook))} "$@"\n'))
            Path(wrapper_folder, hook.name).chmod(0o700)
        trial_with_hooks = trial.with_settings({"core.hooksPath": wrapper_folder})
        result = trial_with_hooks.attempt(*_MERGE, "--commit", "--cleanup=whitespace", "--no-log", "-m", message, tip)
        if result.returncode:
            raise _refused("merge", result, hint)
        return trial.run("rev-parse", "HEAD")


def refuse_if_in_the_way(repository: Path, branch: str, files: Sequence[str]) -> None:
    """Refuse if the branch is being rebased, or if its checkout has uncommitted changes to any of `files`."""
    if is_being_rebased(repository, branch):
        raise Conflict(
            Phrase("merge.base_being_rebased", "{} is being rebased. Nothing was changed.", branch),
            hint="Finish that, then merge again.",
        )
    folder = checkout_of(repository, branch)
    if folder and (edited := {path for _, path in Git(folder).status("--ignore-submodules=all")}.intersection(files)):
        raise Conflict(
            Phrase(
                "merge.would_overwrite",
                "Merging would overwrite uncommitted changes in {}: {}. Nothing was changed.",
                folder,
                listed(edited),
            ),
            hint="Commit or stash them, then merge again.",
        )


def fast_forward(repository: Path, branch: str, old: str, new: str) -> None:
    """Advance the branch, and update the files where it is checked out. Git refuses if it has moved meanwhile."""
    git = Git(repository)
    if (folder := checkout_of(repository, branch)) is None:
        git.run("update-ref", "-m", "merge: Fast-forward", branch_ref(branch), new, old)
        return
    try:
        Git(folder).run("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", new)
    except Conflict:
        # If the branch did reach `new`, the merge succeeded and only a post-merge hook timed out.
        if not git.is_ancestor(new, branch_ref(branch)):
            raise


def has_absorbed(repository: Path, base: str, tip: str) -> bool:
    """Return whether the base has the tip's commits, or all their changes, as it does after a squash or a rebase."""
    git = Git(repository)
    if git.is_ancestor(tip, base):
        return True
    start = git.run("merge-base", base, tip)
    if not (changes := git.changes(start, tip)):
        return False  # Commits that undo each other may hold the only copy of something.
    base_versions = {(each.path, each.mode, each.new) for each in git.changes_in_commits(base, f"^{start}")}
    differing_paths = [change.path for change in changes if (change.path, change.mode, change.new) not in base_versions]
    if not differing_paths:
        return True
    # Give up if there are too many files to reapply, or if the base has never changed one of them.
    if len(differing_paths) > _MOST_FILES_REAPPLIED or not {path for path, _, _ in base_versions}.issuperset(
        differing_paths
    ):
        return False
    # The base may have changed those files elsewhere too. If the base has the tip's changes, reapplying them alters
    # nothing.
    patch = git.run(
        "diff-tree", "--patch", "--binary", start, tip, "--", *(f":(literal){path}" for path in differing_paths)
    )
    with with_temporary_objects(git) as scratch, temporary_index(scratch) as index:
        index.run("read-tree", base)
        apply_result = index.attempt("apply", "--cached", "--3way", "--whitespace=nowarn", feed=patch + "\n")
        return not apply_result.returncode and not index.changes(base, index.run("write-tree"))


@contextmanager
def _temporary_worktree(git: Git, commit: str, *, with_files: bool) -> Iterator[Git]:
    """Yield a temporary worktree at `commit`. Its files are optional, because git needs only an index to merge."""
    settings = {"core.sparseCheckout": "false", "rerere.enabled": "false", "maintenance.auto": "false"}
    git = git.without_hooks().with_settings(settings)
    with tempfile.TemporaryDirectory(prefix="memory.talk-merge-") as folder:
        git.run("worktree", "add", "--quiet", "--detach", "--no-checkout", folder, commit)
        try:
            trial = replace(git, folder=Path(folder))
            trial.run("read-tree", "--no-recurse-submodules", *(["-u", "--reset"] if with_files else []), commit)
            yield trial
        finally:
            git.attempt("worktree", "remove", "--force", folder)


def _refused(what: str, result: subprocess.CompletedProcess[bytes], hint: str) -> Conflict:
    return Conflict(
        Phrase(
            "merge.refused_by_git",
            "Git or a hook refused the {}, so nothing was merged. It says: {}",
            what,
            stderr_excerpt(result),
        ),
        hint=hint,
    )
