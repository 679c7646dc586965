"""Create, commit to and recover the git repository that stores the metas, which are the team's knowledge.

Each layer (type of object) has a branch, `layer/NAME`, with only its own files. The `stack` branch combines them: each
layer commit is merged into `stack` as a second parent. Moving `stack` is the commit point of every write, and the
layers' branches can be restored from `stack` after a crash.
"""

import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import pygit2
from pygit2.enums import ObjectType, RepositoryOpenFlag

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.background import Signal
from memorytalk.base.clock import timestamp
from memorytalk.base.files import flush_folder, write_atomically
from memorytalk.base.git import WHOLE_REPOSITORY_SECONDS, Git, stderr_excerpt
from memorytalk.base.limits import MB
from memorytalk.base.phrases import Phrase
from memorytalk.base.priority import BulkLock, give_way, in_bulk
from memorytalk.base.text import shorten
from memorytalk.errors import NotFound, PlatformFailure, UnusableHome
from memorytalk.knowledge.metas.commits import write_commit
from memorytalk.knowledge.metas.guard import PendingCommit, guard, guard_paths
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import CONFIG_FILE, ORIGIN
from memorytalk.knowledge.metas.snapshot import FileChange, Snapshot, edit_tree

STACK = "refs/heads/stack"
# The commit that ends a sync has this trailer, which lists the tip of each layer's branch.
TIPS = "Layer-Tips"
_REPACK_SETTINGS = {
    "gc.auto": "4000",
    "gc.autoDetach": "false",
    "gc.packRefs": "false",
    "pack.threads": "1",
    "core.fsync": "all",
}
# This ref names the repository's first commit, from which each layer's branch starts.
_ROOT = "refs/memorytalk/root"
# `recover` looks at least this far back along `stack` for commits that a layer's branch lacks. That is enough, because
# a crash interrupts only one write, which has at most one commit for each layer.
_REPAIR_DEPTH = 64
_REFUSE_COMMIT = """#!/bin/sh
echo 'This repository is layered, so a plain git commit is refused.' >&2
echo 'Run `memory.talk meta commit` to commit your edits.' >&2
exit 1
"""


@dataclass(frozen=True)
class LayerCommit:
    """A layer commit is a commit of one layer's branch, as it was merged into `stack`.

    `sha` is its id on the layer's branch, `stack` is the merge commit, and `previous` is the tip of `stack` before it.
    """

    sha: str
    stack: pygit2.Oid
    previous: pygit2.Oid | None
    message: CommitMessage
    author: str
    date: str
    changes: Sequence[FileChange]


class Repository:
    """Read and write the metas' git repository. `writer` locks all writes, and `moved` fires after each one."""

    def __init__(self, folder: Path, committer: tuple[str, str], first_config: bytes) -> None:
        _configure_libgit2()
        self.folder = folder
        self.moved = Signal()
        self.writer = BulkLock()
        self._committer = committer
        self._tips: dict[str, pygit2.Oid] = {}
        if not folder.exists():
            self._create(first_config)
        try:
            self.git = pygit2.Repository(str(folder), RepositoryOpenFlag.NO_SEARCH)
            self.head = self.snapshot(self._tip(STACK))
        except (pygit2.GitError, KeyError) as error:
            raise UnusableHome(
                Phrase("storage.cannot_open", "Cannot open {}: {}.", folder, error), hint="Restore it from a backup."
            ) from error
        # This is cached because the catalog, the inbox router and others all read the same new commits.
        self.describe = lru_cache(maxsize=256)(self._describe)

    def snapshot(self, commit: pygit2.Oid) -> Snapshot:
        return Snapshot(self.git, commit)

    def resolve(self, rev: str) -> pygit2.Oid:
        """Return the commit that has this id or abbreviated id."""
        try:
            if len(rev) >= 4 and rev.isalnum() and isinstance(found := self.git.get(rev), pygit2.Commit):
                return found.id
        except (ValueError, pygit2.GitError):
            pass
        raise NotFound(
            Phrase("revision.not_found", "There is no revision {!r}.", shorten(rev)),
            hint="`memory.talk meta log` lists revisions.",
        )

    def commit(self, drafts: Sequence[PendingCommit], *, by: Actor, layers: Collection[str]) -> dict[str, str]:
        """Commit all the drafts atomically, by moving `stack` once. Return the new commit of each changed layer."""
        # pygit2 holds the GIL while it flushes each object and ref, so let waiting requests run between those steps.
        with self.writer, in_bulk():
            guard(self.head, drafts, layers)
            try:
                stack, tips = self._build(drafts, by)
            except (OSError, KeyError, pygit2.GitError):
                # Retry, because a repack removes emptied object folders and can do so just as we write into one.
                stack, tips = self._build(drafts, by)
            self._move(stack, tips)
            return {layer: str(tip) for layer, tip in tips.items()}

    def land(
        self, stack: pygit2.Oid, tips: Mapping[str, pygit2.Oid], changes: Mapping[str, Mapping[str, object]]
    ) -> None:
        """Move the branches to commits that a sync has built on `head`. `changes` has each layer's changed files."""
        with self.writer:
            guard_paths(self.head, changes, tips)
            self._move(stack, tips)

    def write(
        self, message: CommitMessage, by: Actor | pygit2.Signature, files: Snapshot, parents: list[pygit2.Oid]
    ) -> pygit2.Oid:
        """Write a commit without moving any branch."""
        author, committer = _signature(by) if isinstance(by, Actor) else by, pygit2.Signature(*self._committer)
        return write_commit(self.git, author, committer, str(message), files.tree.id, parents)

    def since(self, cursor: str | None, head: pygit2.Oid) -> list[pygit2.Oid]:
        """Return the commits of `stack` after `cursor` and up to `head`, oldest first. None means from the start."""
        pending = []
        for commit in self._first_parents(head):
            if str(commit.id) == cursor:
                break
            pending.append(commit.id)
        return pending[::-1]

    def recover(self, layers: Collection[str]) -> None:
        """Remove stale lock files, and restore the layers' branches from `stack`.

        The caller must hold the lock on the data folder, so that no other server is using the repository.
        """
        git_dir = Path(self.git.path)
        for folder in (".", "refs/**", "objects/info"):
            for lock in git_dir.glob(f"{folder}/*.lock"):
                lock.unlink(missing_ok=True)  # A git process left by the last server may have just removed it.
        branch_tips = {layer: self._tip(_branch(layer)) for layer in layers if _branch(layer) in self.git.references}
        tips_on_stack: dict[str, pygit2.Oid] = {}
        # Walk back along `stack` to find each layer's newest commit, which is a merge's second parent. A sync's commit
        # lists the tips of all layers, so the walk can end there.
        for depth, commit in enumerate(self._first_parents(self.head.commit)):
            message = CommitMessage.parse(commit.message)
            if synced_tips := tips_in(message):
                tips_on_stack = synced_tips | tips_on_stack
                break
            if len(commit.parent_ids) == 2:
                tips_on_stack.setdefault(message.layer, commit.parent_ids[1])
            if depth >= _REPAIR_DEPTH and all(layer in branch_tips or layer in tips_on_stack for layer in layers):
                break
        self._tips = branch_tips | tips_on_stack
        for layer in layers:
            if branch_tips.get(layer) != self.layer_tip(layer):
                self.git.references.create(_branch(layer), self.layer_tip(layer), force=True)

    @property
    def root(self) -> pygit2.Oid:
        return self._tip(_ROOT)

    def layer_tip(self, layer: str) -> pygit2.Oid:
        return self._tips.get(layer) or self.root

    def start_branch(self, layer: str) -> None:
        self.git.references.create(_branch(layer), self.layer_tip(layer), force=True)

    def branch(self, layer: str) -> Snapshot | None:
        """Return the files on a layer's branch, reading its ref from disk, or None if the branch is missing."""
        return self.snapshot(self._tip(_branch(layer))) if _branch(layer) in self.git.references else None

    def repack(self) -> None:
        """Pack loose objects if there are enough. Refs are not packed, so that git never locks one during a write."""
        git = Git.at_git_dir(Path(self.git.path), _REPACK_SETTINGS, seconds=WHOLE_REPOSITORY_SECONDS)
        result = replace(git, low_priority=True).attempt("gc", "--auto", "--quiet")
        if result.returncode:
            raise PlatformFailure(
                Phrase("storage.repack_failed", "Repacking failed: {}", stderr_excerpt(result)),
                hint="Check that git is installed.",
            )

    def _move(self, stack: pygit2.Oid, tips: Mapping[str, pygit2.Oid]) -> None:
        give_way()  # Let waiting requests run first, because pygit2 holds the GIL while it flushes the ref.
        self.git.references.create(STACK, stack, force=True)
        self.head = self.snapshot(stack)
        self._tips |= tips
        try:
            for layer, tip in tips.items():
                self.git.references.create(_branch(layer), tip, force=True)
        finally:
            self.moved.fire()

    def _build(self, drafts: Sequence[PendingCommit], by: Actor) -> tuple[pygit2.Oid, dict[str, pygit2.Oid]]:
        stack, tips = self.head.commit, {}
        for draft in drafts:
            layer = draft.message.layer
            blobs = {file: None if data is None else self.git.create_blob(data) for file, data in draft.files.items()}
            tips[layer] = self._write(self.git, draft.message, by, blobs, [self.layer_tip(layer)])
            stack = self._write(self.git, draft.message, by, blobs, [stack, tips[layer]])
        return stack, tips

    def _write(
        self,
        git: pygit2.Repository,
        message: CommitMessage,
        by: Actor,
        blobs: dict[str, pygit2.Oid | None],
        parents: list[pygit2.Oid],
    ) -> pygit2.Oid:
        tree = edit_tree(git, git[parents[0]].peel(pygit2.Tree) if parents else None, blobs)
        assert tree is not None, "every branch holds metas.json"
        return write_commit(git, _signature(by), pygit2.Signature(*self._committer), str(message), tree, parents)

    def _describe(self, stack: pygit2.Oid) -> LayerCommit:
        commit = self.git[stack].peel(pygit2.Commit)
        previous = commit.parent_ids[0] if commit.parent_ids else None
        message = CommitMessage.parse(commit.message)
        return LayerCommit(
            sha=str(commit.parent_ids[1] if len(commit.parent_ids) > 1 and TIPS not in message.trailers else stack),
            stack=stack,
            previous=previous,
            message=message,
            author=commit.author.name,
            date=timestamp(commit.author.time),
            changes=self.snapshot(stack).changes_since(self.snapshot(previous) if previous else None),
        )

    def _first_parents(self, head: pygit2.Oid) -> Iterator[pygit2.Commit]:
        commit = self.git[head].peel(pygit2.Commit)
        yield commit
        while commit.parent_ids:
            commit = self.git[commit.parent_ids[0]].peel(pygit2.Commit)
            yield commit

    def _tip(self, ref: str) -> pygit2.Oid:
        return self.git.references[ref].peel(pygit2.Commit).id

    def _create(self, config: bytes) -> None:
        """Build the repository in a temporary folder and rename it, so that a crash cannot leave it half made."""
        draft = self.folder.with_name(f".draft-{self.folder.name}")
        shutil.rmtree(draft, ignore_errors=True)
        git = pygit2.init_repository(draft, initial_head="stack")
        # Set here so that the user's global configuration cannot change what the folder holds.
        settings = {"autocrlf": "false", "fileMode": "false", "logAllRefUpdates": "false", "quotePath": "false"}
        for name, value in (settings | {"hooksPath": ".git/hooks", "excludesFile": "/dev/null"}).items():
            git.config[f"core.{name}"] = value
        for hook in ("pre-commit", "prepare-commit-msg"):  # `--no-verify` skips only the first.
            write_atomically(draft / ".git/hooks" / hook, _REFUSE_COMMIT, mode=0o755)
        write_atomically(draft / ".git/info/exclude", ".DS_Store\n.draft-*\n.*.sw?\n*~\n.#*\n")
        root = self._write(
            git, CommitMessage(ORIGIN, "metas: init"), SYSTEM, {CONFIG_FILE: git.create_blob(config)}, parents=[]
        )
        git.references.create(_ROOT, root)
        git.references.create(STACK, root)
        git.free()
        draft.rename(self.folder)
        flush_folder(self.folder.parent)


def sync_message(tips: Mapping[str, pygit2.Oid]) -> CommitMessage:
    """Return the message of the commit that ends a sync. It records each layer's tip, for `tips_in` to read."""
    return CommitMessage(ORIGIN, "sync", {TIPS: " ".join(f"{layer}={tip}" for layer, tip in tips.items())})


def tips_in(message: CommitMessage) -> dict[str, pygit2.Oid]:
    pairs = re.findall(r"(?<!\S)(\S+)=([0-9a-f]{40})", message.trailers.get(TIPS, ""))
    return {layer: pygit2.Oid(hex=tip) for layer, tip in pairs}


def _signature(by: Actor) -> pygit2.Signature:
    return pygit2.Signature(by.name, by.git_email)


def _branch(layer: str) -> str:
    return f"refs/heads/layer/{layer}"


def _configure_libgit2() -> None:
    pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, True)
    # By default a folder of over a hundred entries is not cached, and the cache may grow to 256 MB.
    pygit2.settings.cache_object_limit(ObjectType.TREE, 4 * MB)
    pygit2.settings.cache_max_size(4 * MB)
    pygit2.settings.mwindow_size = 1 * MB
    pygit2.settings.mwindow_mapped_limit = 16 * MB
