"""Undo a commit of the metas with a new commit, as `meta revert` does. History is never rewritten.

The metas are the team's knowledge, stored in git. An action, such as a decision, makes one commit for each type of
object that it changes, and those commits are undone together.

Each type of object, or layer, has its own branch, and every commit on it is merged into the branch `stack`. A commit
therefore has two ids: `sha` on its layer's branch, which users see, and `stack` for the merge, which has all the files.
An address is an object's layer and path.
"""

import pygit2
from pygit2.enums import FileMode

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.metas import Revision
from memorytalk.errors import Conflict, Guarded
from memorytalk.knowledge.metas.catalog import moves_in, object_changes
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.history import revision
from memorytalk.knowledge.metas.moves import stage_move
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of, is_control
from memorytalk.knowledge.metas.repository import LayerCommit
from memorytalk.knowledge.metas.snapshot import FileChange
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.discussions import follow_renumbering


def revert(metas: Metas, rev: str, *, reason: str = "", insist: bool = False, by: Actor) -> list[Revision]:
    """Undo the whole action that a commit is part of, so that no decision is left half undone."""
    row = metas.catalog.commit(rev)
    # A commit that is an action by itself has no action id.
    rows = metas.catalog.rows("SELECT stack FROM commits WHERE action = ?", row["action"]) or [row]
    with metas.repository.writer:
        with metas.change(by=by, reason=reason, insist=insist) as change:
            commits = [metas.repository.describe(pygit2.Oid(hex=part["stack"])) for part in rows]
            if move := _move_among(metas, commits):
                _move_back(metas, change, commits, *move)
            else:
                for commit in commits:
                    _undo(metas, change, commit)
            for commit in commits:
                # The new subject quotes the old one, which is already in history. The exemption takes only files, so
                # pass the subject as a file of the origin layer, whose files are plain content that is not parsed.
                change.exempt_from_secret_check(ORIGIN, "subject", commit.message.summary.encode())
                change.summarize(commit.message.layer, f"revert {commit.message.summary}")
            change.trailers["Reverts"] = row["sha"]
        if not change.commits:
            raise Conflict(
                Phrase("revert.already_undone", "Revision {} is already undone.", rev), hint="Nothing was changed."
            )
        # If these commits applied an agent's proposed change, put that proposal back in the review queue.
        metas.authority.reopen([part["stack"] for part in rows], change)
    return [revision(metas.catalog.commit(sha)) for sha in change.commits.values()]


def _move_among(metas: Metas, commits: list[LayerCommit]) -> tuple[Address, Address, Address] | None:
    """If these commits moved an object that still exists, return its address before the move, after it, and now."""
    for commit in commits:
        for new, old in moves_in(object_changes(metas.repository, commit)).items():
            if current := metas.catalog.living_at(new, at=metas.catalog.commit(commit.sha)["seq"]):
                return old, new, current
    return None


def _move_back(
    metas: Metas, change: Transaction, commits: list[LayerCommit], old: Address, new: Address, current: Address
) -> None:
    """Undo a move with another move, so that later edits, and links that were made to the new path, follow it back.

    The commits moved the object from `old` to `new`. It is now at `current`, which differs if it was moved again.
    """
    if current == old:
        return
    if change.exists(old):
        raise Conflict(
            Phrase("revert.path_taken", "The {} cannot go back, because another is now at {!r}.", current, old.path),
            hint="Move that one away first.",
        )
    stage_move(metas, change, current, old)
    # Relinking may spell a link differently, so an object that nobody has edited since gets its earlier text back.
    for commit in commits:
        if commit.previous is None or commit.message.layer == ORIGIN:
            continue
        before, after = metas.repository.snapshot(commit.previous), metas.repository.snapshot(commit.stack)
        for each in object_changes(metas.repository, commit):
            # This is either the moved object, whose address changes, or an object that links to it and stays in place.
            restore_at, compare_at = (old, current) if each.address == new else (each.address, each.address)
            if each.kind != "removed" and change.base.files(compare_at) == after.files(each.address):
                change.put(restore_at, before.files(restore_at), "revert")


def _undo(metas: Metas, change: Transaction, commit: LayerCommit) -> None:
    if all(is_control(edit.file) for edit in commit.changes):
        raise Guarded(
            Phrase("revert.only_control_files", "Revision {} changes only control files.", commit.sha[:12]),
            hint="`memory.talk meta manager` and `memory.talk meta layers` change those.",
        )
    layer = commit.message.layer
    for edit in commit.changes:
        change.exempt_from_secret_check(
            layer, edit.file, metas.repository.git[edit.old].read_raw() if edit.old else b""
        )
        edit = _at_current_path(metas, commit, _with_current_ids(metas, commit, edit))
        data = _content_without(metas.repository.git, edit, change.base.id_of(edit.file))
        change.put_any_file(layer, edit.file, data, verb="revert", summary="")


def _at_current_path(metas: Metas, commit: LayerCommit, edit: FileChange) -> FileChange:
    address_then = address_of(edit.file, [commit.message.layer])
    if is_control(edit.file) or not metas.repository.snapshot(commit.stack).has(address_then):
        return edit
    address_now = metas.catalog.moved_to(address_then, at=metas.catalog.commit(commit.sha)["seq"])
    return FileChange(address_now.location + edit.file.removeprefix(address_then.location), edit.old, edit.new)


def _with_current_ids(metas: Metas, commit: LayerCommit, edit: FileChange) -> FileChange:
    """Rewrite an edit of an issue to use the current ids of its positions, which are its proposed answers.

    A sync can renumber the positions, and that must not be mistaken for a later edit.
    """
    if commit.message.layer != "issue" or is_control(edit.file):
        return edit
    repository, issue = metas.repository, address_of(edit.file, ["issue"])
    name, snapshot_then = edit.file.removeprefix(f"{issue.location}/"), repository.snapshot(commit.stack)

    def renumbered(blob: pygit2.Oid) -> pygit2.Oid:
        files = {name: repository.git[blob].read_raw().decode(errors="replace")}
        files = follow_renumbering(metas.layers.get("issue"), issue, files, snapshot_then, repository.head)
        return repository.git.create_blob(files[name].encode())

    return FileChange(edit.file, edit.old and renumbered(edit.old), edit.new and renumbered(edit.new))


def _content_without(git: pygit2.Repository, edit: FileChange, current: pygit2.Oid | None) -> bytes | None:
    """Return the file's content with this edit undone and later edits preserved. Raise if they overlap."""
    if current in (edit.new, edit.old):
        return None if edit.old is None else git[edit.old].peel(pygit2.Blob).data
    if edit.new and edit.old and current:
        # Merging from the edited version towards both the present one and the old one undoes just this edit.
        base, ours, theirs = (
            pygit2.IndexEntry(edit.file, blob, FileMode.BLOB) for blob in (edit.new, current, edit.old)
        )
        merged = git.merge_file_from_index(base, ours, theirs)
        if isinstance(merged, pygit2.index.MergeFileResult) and merged.automergeable:
            return merged.contents.encode()
    raise Conflict(
        Phrase("revert.conflict", "{!r} has changed since, in the same lines.", edit.file),
        hint="Revert the later revisions first, or use `memory.talk meta edit`.",
    )
