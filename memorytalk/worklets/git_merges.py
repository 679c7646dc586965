"""Merging among git's objects alone, so that no branch or file changes until the result is known."""

import os
from collections.abc import Iterable
from pathlib import Path

from memorytalk.actor import Actor
from memorytalk.errors import Conflict
from memorytalk.text import printable
from memorytalk.worklets.git import Git, branch_ref

_FILES_NAMED = 50


def commit(git: Git, tree: str, parents: list[str], message: str, by: Actor) -> str:
    """On no branch yet. It needs no identity in git's configuration."""
    person = {"NAME": by.name, "EMAIL": by.git_email}
    identity = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in person.items()}
    return git.run("commit-tree", tree, *(word for each in parents for word in ("-p", each)), "-m", message, **identity)


def merged_tree(git: Git, ours: str, theirs: str) -> tuple[str, list[str]]:
    """With the files that conflict. If there are any, the tree is of no use."""
    result = git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    if not result.stdout:
        raise git.refusal(result)
    tree, *conflicts = os.fsdecode(result.stdout).rstrip("\0").split("\0")
    # Git names no file for some conflicts, such as a folder renamed in two ways.
    return tree, conflicts or (["a renamed folder"] if result.returncode else [])


def fast_forward(git: Git, branch: str, target: str, files: list[str]) -> None:
    """Move the branch, and the files wherever it is checked out. Git refuses if it has moved on meanwhile."""
    if (folder := _checkout_of(git, branch)) is None:
        # Unlike `update-ref`, a fetch also refuses a branch that is being rebased.
        alone = ["--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"]
        git.run("fetch", *alone, ".", f"{target}:{branch_ref(branch)}")
        return
    checkout = Git(folder)
    if in_the_way := {path for _, path in checkout.status()}.intersection(files):
        raise Conflict(
            f"Merging would overwrite uncommitted changes in {folder}: {listed(in_the_way)}. Nothing was changed.",
            hint="Commit or stash them, then merge again.",
        )
    checkout.run("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", target)


def listed(files: Iterable[str]) -> str:
    names = sorted(files)
    more = f" and {len(names) - _FILES_NAMED:,} more" if len(names) > _FILES_NAMED else ""
    return printable(", ".join(names[:_FILES_NAMED])) + more


def _checkout_of(git: Git, branch: str) -> Path | None:
    for record in git.run("worktree", "list", "--porcelain", "-z").split("\0\0"):
        first, *attributes = record.split("\0")
        if f"branch {branch_ref(branch)}" in attributes:
            return Path(first.removeprefix("worktree "))
    return None
