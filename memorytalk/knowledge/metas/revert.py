"""Undoing a commit with a new one. History itself is never rewritten."""

import pygit2
from pygit2.enums import FileMode

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.metas import Revision
from memorytalk.errors import Conflict, Guarded
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.history import revision
from memorytalk.knowledge.metas.paths import ORIGIN, address_of, is_control
from memorytalk.knowledge.metas.repository import LayerCommit
from memorytalk.knowledge.metas.snapshot import FileChange
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.discussions import follow_renumbering


def revert(metas: Metas, rev: str, *, reason: str = "", insist: bool = False, by: Actor) -> list[Revision]:
    """Undo the whole action that a commit is part of, so that no decision is left half undone."""
    row = metas.catalog.commit(rev)
    rows = metas.catalog.rows("SELECT stack FROM commits WHERE action = ?", row["action"]) or [row]
    with metas.repository.writer:
        with metas.change(by=by, reason=reason, insist=insist) as change:
            for part in rows:
                _undo(metas, change, metas.repository.describe(pygit2.Oid(hex=part["stack"])))
            change.trailers["Reverts"] = row["sha"]
        if not change.commits:
            raise Conflict(
                Phrase("revert.already_undone", "Revision {} is already undone.", rev), hint="Nothing was changed."
            )
        metas.authority.reopen([part["stack"] for part in rows], change)
    return [revision(metas.catalog.commit(sha)) for sha in change.commits.values()]


def _undo(metas: Metas, change: Transaction, commit: LayerCommit) -> None:
    if all(is_control(edit.file) for edit in commit.changes):
        raise Guarded(
            Phrase("revert.only_control_files", "Revision {} changes only control files.", commit.sha[:12]),
            hint="`memory.talk meta manager` and `memory.talk meta layers` change those.",
        )
    layer, summary = commit.message.layer, f"revert {commit.message.summary}"
    change.bring_back(ORIGIN, "subject", commit.message.summary.encode())
    for edit in commit.changes:
        change.bring_back(layer, edit.file, metas.repository.git[edit.old].read_raw() if edit.old else b"")
        edit = _where_it_is_now(metas, commit, _as_numbered_now(metas, commit, edit))
        data = _without(metas.repository.git, edit, change.base.id_of(edit.file))
        change.put_any_file(layer, edit.file, data, "revert", summary)
    change.summarize(layer, summary)


def _where_it_is_now(metas: Metas, commit: LayerCommit, edit: FileChange) -> FileChange:
    then = address_of(edit.file, [commit.message.layer])
    if is_control(edit.file) or not metas.repository.snapshot(commit.stack).has(then):
        return edit
    now = metas.catalog.moved_to(then, at=metas.catalog.commit(commit.sha)["seq"])
    return FileChange(now.location + edit.file.removeprefix(then.location), edit.old, edit.new)


def _as_numbered_now(metas: Metas, commit: LayerCommit, edit: FileChange) -> FileChange:
    """A sync may have given a position another id since, which is no later edit to keep."""
    if commit.message.layer != "issue" or is_control(edit.file):
        return edit
    repository, issue = metas.repository, address_of(edit.file, ["issue"])
    name, then = edit.file.removeprefix(f"{issue.location}/"), repository.snapshot(commit.stack)

    def renumbered(blob: pygit2.Oid) -> pygit2.Oid:
        files = {name: repository.git[blob].read_raw().decode(errors="replace")}
        files = follow_renumbering(metas.layers.get("issue"), issue, files, then, repository.head)
        return repository.git.create_blob(files[name].encode())

    return FileChange(edit.file, edit.old and renumbered(edit.old), edit.new and renumbered(edit.new))


def _without(git: pygit2.Repository, edit: FileChange, current: pygit2.Oid | None) -> bytes | None:
    """The file as it would be without this edit, keeping what was done to its other lines since."""
    if current in (edit.new, edit.old):
        return None if edit.old is None else git[edit.old].peel(pygit2.Blob).data
    if edit.new and edit.old and current:
        sides = (pygit2.IndexEntry(edit.file, blob, FileMode.BLOB) for blob in (edit.new, current, edit.old))
        merged = git.merge_file_from_index(next(sides), next(sides), next(sides))
        if isinstance(merged, pygit2.index.MergeFileResult) and merged.automergeable:
            return merged.contents.encode()
    raise Conflict(
        Phrase("revert.conflict", "{!r} has changed since, in the same lines.", edit.file),
        hint="Revert the later revisions first, or use `memory.talk meta edit`.",
    )
